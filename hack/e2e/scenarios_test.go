package e2e

// scenario is one writing run of a verb, for the fault suite. $NS, $APP and $OLD are filled in.
type scenario struct {
	name, objects string
	// staged are the objects of another namespace, $STAGING.
	staged string
	// prepare is a run of the plugin, and then a merge patch of the subject, that lead to the starting state.
	prepare, thenPatch string
	args               string
	// subject is the resource and name of the object that a competing writer edits.
	subject string
	// once marks a run that must not simply be repeated.
	once bool
	// bulk marks a run with several targets, which is also tried with them side by side.
	bulk bool
	// rescaled names the Deployments that a competing writer scales, in a trial each, just before the plugin does.
	rescaled []string
	// concurrency is the value of --concurrency. TestFaults sets it.
	concurrency int
}

const twoDeployments = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  replicas: 3
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: "$APP:1@$OLD"}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: b}
spec:
  replicas: 2
  selector: {matchLabels: {app: b}}
  template: {metadata: {labels: {app: b}}, spec: {containers: [{name: app, image: "$APP:1@$OLD"}]}}
---
{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: b}, spec: {scaleTargetRef: {name: b}}}
`

// stagedDeployment is healthy, with no controller to make it so.
const stagedDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: "$APP:1"}]}}
status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: a-hash-1
  labels: {app: a, pod-template-hash: hash}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a-hash, uid: u, controller: true}]
spec: {containers: [{name: app, image: "$APP:1"}]}
status:
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]
  containerStatuses: [{name: app, image: "$APP:1", imageID: "$APP@$NEW", ready: true, restartCount: 0}]
`

const deploymentConfig = `
apiVersion: image.openshift.io/v1
kind: ImageStream
metadata: {name: app}
status: {tags: [{tag: latest, items: [{dockerImageReference: "$APP@$OLD"}]}]}
---
apiVersion: apps.openshift.io/v1
kind: DeploymentConfig
metadata: {name: web}
spec:
  triggers: [{type: ImageChange, imageChangeParams: {containerNames: [app], from: {name: "app:latest"}}}]
  template: {spec: {containers: [{name: app, image: " "}]}}
`

const job = `
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  annotations: {kubectl-deploy/expose: "{domain: example.com, ingress: [{ports: [81], useClusterIP: true}]}"}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: app, image: unused, ports: [{containerPort: 80}, {containerPort: 81}]}]
---
apiVersion: v1
kind: Service
metadata: {name: train-nodeport, labels: {bystander: "yes"}}
spec: {ports: [{port: 1}]}
`

const knative = `
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata: {name: default, annotations: {eventing.knative.dev/broker.class: MTChannelBasedBroker}}
spec: {}
status:
  observedGeneration: 1
  address: {url: "http://broker-ingress.$NS.svc.cluster.local/$NS/default"}
  annotations:
    knative.dev/channelAPIVersion: messaging.knative.dev/v1
    knative.dev/channelKind: InMemoryChannel
    knative.dev/channelName: channel
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata: {name: orders}
spec: {broker: default, subscriber: {uri: "http://sink.example"}}
---
apiVersion: messaging.knative.dev/v1
kind: Subscription
metadata: {name: audit, labels: {bystander: "yes", eventing.knative.dev/trigger: orders}}
spec: {}
`

const servicePlans = `
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServicePlan
metadata: {name: unused}
spec:
  serviceBrokerName: b
  serviceClassRef: {name: cache}
  externalID: unused
  externalName: unused
  description: d
  free: true
status: {removedFromBrokerCatalog: true}
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServicePlan
metadata: {name: held, labels: {bystander: "yes"}}
spec:
  serviceBrokerName: b
  serviceClassRef: {name: db}
  externalID: held
  externalName: held
  description: d
  free: true
status: {removedFromBrokerCatalog: true}
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceClass
metadata: {name: cache}
spec:
  serviceBrokerName: b
  externalID: cache
  externalName: cache
  description: d
  bindable: true
  bindingRetrievable: false
  planUpdatable: true
status: {removedFromBrokerCatalog: true}
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceInstance
metadata: {name: db}
spec: {servicePlanRef: {name: held}}
`

const (
	deploymentA  = "deployments.v1.apps/a"
	configWeb    = "deploymentconfigs.v1.apps.openshift.io/web"
	trainIngress = "ingresses.v1.networking.k8s.io/train-ingress-0"
)

var scenarios = []scenario{
	{name: "rollout", objects: twoDeployments, args: "rollout-latest deploy --all", subject: deploymentA, bulk: true},
	{
		name: "restart", objects: twoDeployments, subject: deploymentA, once: true,
		args: "rollout-latest deploy/a --again",
	},
	{name: "release", objects: twoDeployments, args: "release $APP:1 deploy --all", subject: deploymentA, bulk: true},
	{
		name: "promote", objects: twoDeployments, staged: stagedDeployment, subject: deploymentA,
		args: "promote deploy/a --from=$STAGING --soak=0",
	},
	{
		name: "undo", objects: twoDeployments, subject: deploymentA, bulk: true,
		prepare: "release $APP:1",
		args:    "undo deploy --all --yes --force",
	},
	{name: "first version", objects: deploymentConfig, args: "rollout-latest dc/web", subject: configWeb},
	{
		name: "forced version", objects: deploymentConfig, subject: configWeb, once: true,
		args: "rollout-latest dc/web --force",
	},
	{
		name: "replicas", objects: twoDeployments, subject: deploymentA, bulk: true,
		args: "scale deploy --all --replicas=5",
	},
	{
		name: "step", objects: twoDeployments, subject: deploymentA, once: true, rescaled: []string{"a"},
		args: "scale deploy/a --by=+1",
	},
	{
		name: "park", objects: twoDeployments, subject: deploymentA, bulk: true, rescaled: []string{"a", "b"},
		args: "scale deploy --all --park",
	},
	{
		name: "restore", objects: twoDeployments, subject: deploymentA, bulk: true, rescaled: []string{"a", "b"},
		prepare: "scale deploy --all --park",
		args:    "scale deploy --all --restore",
	},
	{
		name: "expose", objects: job, subject: trainIngress,
		prepare: "expose-job train --type=Headless --port=81 --ingress=80 --domain=old.example",
		args:    "expose-job train --port=81 --ingress=80 --domain=new.example --publish-not-ready",
	},
	{
		name: "replace", objects: job, subject: trainIngress,
		prepare: "expose-job train --ingress=80 --domain=example.com",
		args:    "expose-job train",
	},
	{
		name: "withdraw", objects: job, subject: "jobs.v1.batch/train",
		prepare: "expose-job train --ingress=80 --domain=example.com",
		args:    "expose-job train --delete",
	},
	{
		name: "subscription", objects: knative, subject: "triggers.v1.eventing.knative.dev/orders",
		prepare:   "trigger-status --fix",
		thenPatch: `{"spec": {"delivery": {"retry": 3}}}`,
		args:      "trigger-status --fix --prune",
	},
	{
		name: "freeze", objects: twoDeployments, subject: "configmaps.v1./kubectl-deploy-freeze",
		prepare: "freeze --until=2098-01-01T00:00:00Z --reason=first",
		args:    "freeze --until=2099-01-01T00:00:00Z --reason=second",
	},
	{
		name: "prune", objects: servicePlans, subject: "serviceinstances.v1beta1.servicecatalog.k8s.io/db", bulk: true,
		args: "prune-plans serviceplans --all --classes --yes",
	},
}
