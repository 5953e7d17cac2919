# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: workload-ref-crashing}
  spec:
    replicas: 0
    selector: &id001
      matchLabels: {app: web}
    template:
      metadata:
        labels: {app: web}
      spec:
        containers:
        - name: app
          image: reg.example/workload-ref-crashing:1@sha256:c88b269a2371567d6f9ec3880680c9483fa48be2f0856f38c5e1bee2224d0056
          resources:
            requests: {cpu: 100m}
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: workload-ref-crashing}
  spec:
    replicas: 2
    selector: *id001
    workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    strategy:
      canary:
        steps:
        - {setWeight: 50}
before:
  generation: 1
  replicas: 2
  template: null
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - &id002 {lastTransitionTime: '2026-12-29T00:47:44Z', lastUpdateTime: '2026-12-29T00:47:44Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id003 {lastTransitionTime: '2026-12-29T00:47:44Z', lastUpdateTime: '2026-12-29T00:47:44Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:47:44Z', lastUpdateTime: '2026-12-29T00:47:44Z', message: ReplicaSet "web-558fd4fd99" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    - &id004 {lastTransitionTime: '2026-12-29T00:47:44Z', lastUpdateTime: '2026-12-29T00:47:44Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    currentPodHash: 558fd4fd99
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 558fd4fd99
    updatedReplicas: 2
    workloadObservedGeneration: '1'
states:
- at: 0.0
  deployment:
    generation: 2
    by: plugin
    template:
      metadata:
        labels: {app: web}
      spec:
        containers:
        - name: app
          image: reg.example/workload-ref-crashing:2@sha256:bed62f30d7ea94d7088e6e6e9517c746b16c49b03049d489b653f1ec4ce5fecc
          resources:
            requests: {cpu: 100m}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
        restartPolicy: Always
        terminationGracePeriodSeconds: 30
        dnsPolicy: ClusterFirst
        securityContext: {}
        schedulerName: default-scheduler
- at: 0.04
  generation: 1
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id002
    - *id003
    - *id004
    - {lastTransitionTime: '2026-12-29T00:47:44Z', lastUpdateTime: '2026-12-29T00:47:48Z', message: Created new replica set "web-844f4478c9", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 558fd4fd99
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 558fd4fd99
    updatedReplicas: 2
    workloadObservedGeneration: '1'
- at: 0.05
  generation: 1
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - &id005 {lastTransitionTime: '2026-12-29T00:47:48Z', lastUpdateTime: '2026-12-29T00:47:48Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id007 {lastTransitionTime: '2026-12-29T00:47:44Z', lastUpdateTime: '2026-12-29T00:47:48Z', message: ReplicaSet "web-844f4478c9" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id006 {lastTransitionTime: '2026-12-29T00:47:48Z', lastUpdateTime: '2026-12-29T00:47:48Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 844f4478c9
    currentStepHash: 854b84c96b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '1'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 558fd4fd99
    workloadObservedGeneration: '2'
- at: 0.09
  generation: 1
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id006
    - *id007
    currentPodHash: 844f4478c9
    currentStepHash: 854b84c96b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '1'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 558fd4fd99
    updatedReplicas: 1
    workloadObservedGeneration: '2'
- at: 0.15
  deployment:
    generation: 3
    by: plugin
    template:
      metadata:
        labels: {app: web}
      spec:
        containers:
        - name: app
          image: reg.example/workload-ref-crashing:1@sha256:c88b269a2371567d6f9ec3880680c9483fa48be2f0856f38c5e1bee2224d0056
          resources:
            requests: {cpu: 100m}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
        restartPolicy: Always
        terminationGracePeriodSeconds: 30
        dnsPolicy: ClusterFirst
        securityContext: {}
        schedulerName: default-scheduler
- at: 0.21
  generation: 1
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - {lastTransitionTime: '2026-12-29T00:47:44Z', lastUpdateTime: '2026-12-29T00:47:48Z', message: ReplicaSet "web-558fd4fd99" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id008 {lastTransitionTime: '2026-12-29T00:47:48Z', lastUpdateTime: '2026-12-29T00:47:48Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    currentPodHash: 558fd4fd99
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    message: old replicas are pending termination
    observedGeneration: '1'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 558fd4fd99
    updatedReplicas: 2
    workloadObservedGeneration: '3'
- at: 0.31
  generation: 1
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id008
    - {lastTransitionTime: '2026-12-29T00:47:48Z', lastUpdateTime: '2026-12-29T00:47:48Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:47:44Z', lastUpdateTime: '2026-12-29T00:47:48Z', message: ReplicaSet "web-558fd4fd99" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    currentPodHash: 558fd4fd99
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 558fd4fd99
    updatedReplicas: 2
    workloadObservedGeneration: '3'
