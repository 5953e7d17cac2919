package code

// Codes of expose-job.
const (
	InvalidSpec        Code = "InvalidSpec"
	UndeclaredPort     Code = "UndeclaredPort"
	NothingToExpose    Code = "NothingToExpose"
	NotAJob            Code = "NotAJob"
	HostPortSkipped    Code = "HostPortSkipped"
	NotTCP             Code = "NotTCP"
	CertificateIgnored Code = "CertificateIgnored"
	NameTaken          Code = "NameTaken"
	InexactSelector    Code = "InexactSelector"
	NoSuchSecret       Code = "NoSuchSecret"
	NoSuchIngressClass Code = "NoSuchIngressClass"
	NoSuchGateway      Code = "NoSuchGateway"
	NoGatewayAPI       Code = "NoGatewayAPI"
	RouteNotAdmitted   Code = "RouteNotAdmitted"
	RouteNotAccepted   Code = "RouteNotAccepted"
	NeedsNodePort      Code = "NeedsNodePort"
	SubdomainUnserved  Code = "SubdomainUnserved"
	AddressPending     Code = "AddressPending"
	Finished           Code = "Finished"
)
