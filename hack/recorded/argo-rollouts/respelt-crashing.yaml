# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: respelt-crashing}
  spec:
    replicas: 2
    selector:
      matchLabels: {app: web}
    template:
      metadata:
        labels: {app: web}
      spec:
        containers:
        - name: app
          image: reg.example/respelt-crashing:1@sha256:196a90cbccdbf2f2fc29854d3db961cb80821ef01c0c219f6acfe8f70d8df34b
          resources:
            requests: {cpu: 1000m}
    strategy:
      canary:
        steps:
        - {setWeight: 50}
before:
  generation: 3
  replicas: 2
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/respelt-crashing:1@sha256:196a90cbccdbf2f2fc29854d3db961cb80821ef01c0c219f6acfe8f70d8df34b
        name: app
        resources:
          requests: {cpu: 1000m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id001
    - &id003 {lastTransitionTime: '2026-12-29T00:46:38Z', lastUpdateTime: '2026-12-29T00:46:38Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id004 {lastTransitionTime: '2026-12-29T00:46:39Z', lastUpdateTime: '2026-12-29T00:46:39Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    - &id005 {lastTransitionTime: '2026-12-29T00:46:40Z', lastUpdateTime: '2026-12-29T00:46:40Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:46:38Z', lastUpdateTime: '2026-12-29T00:46:40Z', message: ReplicaSet "web-77dfb5f7c4" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    currentPodHash: 77dfb5f7c4
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 77dfb5f7c4
    updatedReplicas: 2
states:
- at: 0.0
  generation: 4
  by: plugin
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/respelt-crashing:2@sha256:579d3781bf2fab83822c32ddaa7258b7cbc2f3f237583e2f403b754239e50c6c
        name: app
        resources:
          requests: {cpu: 1000m}
  status: &id002
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id001
    currentPodHash: 77dfb5f7c4
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 77dfb5f7c4
    updatedReplicas: 2
- at: 0.06
  generation: 5
  by: controller
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/respelt-crashing:2@sha256:579d3781bf2fab83822c32ddaa7258b7cbc2f3f237583e2f403b754239e50c6c
        name: app
        resources:
          requests: {cpu: '1'}
  status: *id002
- at: 0.12
  generation: 5
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id003
    - *id004
    - *id005
    - {lastTransitionTime: '2026-12-29T00:46:38Z', lastUpdateTime: '2026-12-29T00:46:44Z', message: Created new replica set "web-5955564745", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 77dfb5f7c4
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 77dfb5f7c4
    updatedReplicas: 2
- at: 0.16
  generation: 5
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - &id006 {lastTransitionTime: '2026-12-29T00:46:44Z', lastUpdateTime: '2026-12-29T00:46:44Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id008 {lastTransitionTime: '2026-12-29T00:46:38Z', lastUpdateTime: '2026-12-29T00:46:44Z', message: ReplicaSet "web-5955564745" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id007 {lastTransitionTime: '2026-12-29T00:46:44Z', lastUpdateTime: '2026-12-29T00:46:44Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: '5955564745'
    currentStepHash: 854b84c96b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '5'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 77dfb5f7c4
- at: 0.41
  generation: 5
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id006
    - *id007
    - *id008
    currentPodHash: '5955564745'
    currentStepHash: 854b84c96b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '5'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 77dfb5f7c4
    updatedReplicas: 1
