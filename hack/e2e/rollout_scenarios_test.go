package e2e

// rolloutScenario is one run that waits for its verdict, with controllers running.
type rolloutScenario struct {
	// objects are on the image $EARLIER. The run moves its targets, which are all of them, to a newer one.
	name, objects, targets string
	// firstWave, if set, holds the objects of the context staging. The others are then in the context prod.
	firstWave string
	// verb is rollout-latest, unless it is set.
	verb string
	// broken says that the newer image crashes.
	broken bool
	// focus holds parts of the patterns of those requests that meet every fault.
	focus []string
}

// rolloutFlags leave a good rollout several times what it needs, so that a busy machine does not fail it.
const rolloutFlags = "--rollback-on-failure --soak=1s --timeout=10s"

const rollingDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "$EARLIER"}]}}
`

const recreateDeployment = rollingDeployment + `  strategy: {type: Recreate}
`

const statefulSet = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: app, image: "$EARLIER"}]}}
`

const cronJob = `
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "0 0 29 2 *"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "$EARLIER"}]}}}}
`

var rolloutScenarios = []rolloutScenario{
	{
		name: "good", objects: rollingDeployment, targets: "deploy/web",
		focus: []string{"PATCH", `/deployments\?`, `/pods\?`, `/replicasets\?`},
	},
	{
		name: "recreate", objects: recreateDeployment, targets: "deploy/web", broken: true,
		focus: []string{"PATCH", `/pods\?`, `/events\?`, `/log\?`},
	},
	{
		name: "release", verb: "release $APP:1", objects: rollingDeployment + "---" + cronJob,
		targets: "deploy/web cronjob/nightly", broken: true, focus: []string{"PATCH"},
	},
	{
		name: "statefulset", objects: statefulSet, targets: "sts/db", broken: true,
		focus: []string{"PATCH", "DELETE"},
	},
	{
		name: "cronjob", objects: rollingDeployment + "---" + cronJob, targets: "deploy/web cronjob/nightly",
		broken: true, focus: []string{"PATCH", "/cronjobs/"},
	},
	{
		name: "waves", verb: atomicRelease, firstWave: rollingDeployment, objects: rollingDeployment,
		targets: "deploy/web", focus: []string{"PATCH"},
	},
	{
		name: "failing waves", verb: atomicRelease, firstWave: cronJob, objects: rollingDeployment,
		targets: "deploy,cronjob --all", broken: true, focus: []string{"PATCH"},
	},
}

const atomicRelease = "release $APP:1 --wave staging --wave prod --atomic"
