package code

// Codes of expose-job.
const (
	// InvalidSpec means that the flags, `--spec` or the annotation `kubectl-deploy/expose` are malformed,
	// incomplete or do not fit the Job or Pod.
	// Correct the setting that the message names.
	InvalidSpec Code = "InvalidSpec"

	// UndeclaredPort means that a port was asked for that no container declares.
	// Choose one of the ports that the message lists, or declare it in the pod spec.
	UndeclaredPort Code = "UndeclaredPort"

	// NothingToExpose means that the Job or Pod declares no ports, or every port that was asked for is skipped.
	// Declare a `containerPort` without a `hostPort`, if it is meant to be exposed.
	NothingToExpose Code = "NothingToExpose"

	// NotAJob means that the object cannot be read as a Job or a Pod.
	// Name a Job or a Pod, or use `kubectl expose` for other workloads.
	NotAJob Code = "NotAJob"

	// HostPortSkipped means that a port is left off the Services because it has a `hostPort`.
	// Reach it at the node's address, or remove the `hostPort` from the pod spec.
	HostPortSkipped Code = "HostPortSkipped"

	// NotTCP means that a UDP or SCTP port gets no host name, or is not forwarded, as both need TCP.
	// Reach that port through a Service instead.
	NotTCP Code = "NotTCP"

	// CertificateIgnored means that the named TLS secret is not used, because `tlsEnabled` is not set or the hosts
	// are on a Gateway.
	// Set `tlsEnabled` in the spec, or put the certificate on the Gateway's listener.
	CertificateIgnored Code = "CertificateIgnored"

	// NameTaken means that an object that was not made for this Job or Pod has a name that is needed, so nothing is
	// written.
	// Delete that object, or choose another Service name or type.
	NameTaken Code = "NameTaken"

	// InexactSelector means that a Service cannot express the Job's selector and may select other pods too, or has
	// no label to select by, which is an error.
	// Give the pod template a label that only this Job's pods have.
	InexactSelector Code = "InexactSelector"

	// NoSuchSecret means that the TLS secret of an Ingress does not exist.
	// Create the secret, or name another with `--tls-secret`.
	NoSuchSecret Code = "NoSuchSecret"

	// NoSuchIngressClass means that the named IngressClass does not exist, or the cluster has no default one, so
	// the Ingress may not be served.
	// Name an existing class with `--ingress-class`.
	NoSuchIngressClass Code = "NoSuchIngressClass"

	// NoSuchGateway means that the Gateway for the HTTPRoutes does not exist, which is an error with `--wait`.
	// Create it, or name another with `--gateway`, as `NAMESPACE/NAME` if it is in another namespace.
	NoSuchGateway Code = "NoSuchGateway"

	// NoGatewayAPI means that a Gateway was asked for, but the cluster does not serve HTTPRoutes.
	// Install Gateway API, or leave the Gateway out to get Ingresses.
	NoGatewayAPI Code = "NoGatewayAPI"

	// RouteNotAdmitted means that no listener of the Gateway will serve a host name, which is an error with
	// `--wait`.
	// Change `--domain` or `--tls`, or have a listener admit the route.
	RouteNotAdmitted Code = "RouteNotAdmitted"

	// ListenerPort means that the Gateway's listener for a host name is not on the port that the URL implies.
	// Add the listener's port to the URL, unless a load balancer maps port 80 or 443 to it.
	ListenerPort Code = "ListenerPort"

	// GatewayNotProgrammed means that the Gateway's controller says that the Gateway does not serve.
	// Find the cause with `kubectl describe` on the Gateway.
	GatewayNotProgrammed Code = "GatewayNotProgrammed"

	// RouteNotAccepted means that the Gateway's controller refused an HTTPRoute during `--wait`.
	// Fix the reason that the message quotes from the route's `Accepted` condition.
	RouteNotAccepted Code = "RouteNotAccepted"

	// NeedsNodePort means that an AWS load balancer in instance mode needs a node port, and the Service behind the
	// Ingress has none.
	// Pass `--annotation alb.ingress.kubernetes.io/target-type=ip`, or `--type NodePort`.
	NeedsNodePort Code = "NeedsNodePort"

	// SubdomainUnserved means that no Service is named after the pods' `subdomain`, so they get no DNS names under
	// it.
	// Give a headless Service that name in `--spec`, as the hint shows.
	SubdomainUnserved Code = "SubdomainUnserved"

	// AddressPending means that a LoadBalancer Service has ready endpoints but no address yet.
	// Look again with `kubectl get service`, and check the load balancer's controller if none appears.
	AddressPending Code = "AddressPending"

	// Finished means that the Job or Pod has ended, so it is not exposed, which is an error if it ends during
	// `--wait`.
	// Nothing is needed unless it should still be running, in which case read its logs.
	Finished Code = "Finished"
)
