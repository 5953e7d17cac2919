# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: respelt-good}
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
          image: reg.example/respelt-good:1@sha256:65b98887428c08b282dd93119489132b2b9dedfa8f6f0fe61c78db1a4b14052a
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
      - image: reg.example/respelt-good:1@sha256:65b98887428c08b282dd93119489132b2b9dedfa8f6f0fe61c78db1a4b14052a
        name: app
        resources:
          requests: {cpu: 1000m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id001
    - &id003 {lastTransitionTime: '2026-12-29T00:49:01Z', lastUpdateTime: '2026-12-29T00:49:01Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id004 {lastTransitionTime: '2026-12-29T00:49:01Z', lastUpdateTime: '2026-12-29T00:49:01Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    - &id005 {lastTransitionTime: '2026-12-29T00:49:01Z', lastUpdateTime: '2026-12-29T00:49:01Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:49:01Z', lastUpdateTime: '2026-12-29T00:49:01Z', message: ReplicaSet "web-844486fbc4" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    currentPodHash: 844486fbc4
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 844486fbc4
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
      - image: reg.example/respelt-good:2@sha256:7a8aaf433bfafe2201b3e7288c05b1ccd180557c637fde29f9c01c9c177e27c0
        name: app
        resources:
          requests: {cpu: 1000m}
  status: &id002
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id001
    currentPodHash: 844486fbc4
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 844486fbc4
    updatedReplicas: 2
- at: 0.03
  generation: 5
  by: controller
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/respelt-good:2@sha256:7a8aaf433bfafe2201b3e7288c05b1ccd180557c637fde29f9c01c9c177e27c0
        name: app
        resources:
          requests: {cpu: '1'}
  status: *id002
- at: 0.04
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
    - {lastTransitionTime: '2026-12-29T00:49:01Z', lastUpdateTime: '2026-12-29T00:49:05Z', message: Created new replica set "web-7f4778577c", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 844486fbc4
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 844486fbc4
    updatedReplicas: 2
- at: 0.05
  generation: 5
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - &id006 {lastTransitionTime: '2026-12-29T00:49:05Z', lastUpdateTime: '2026-12-29T00:49:05Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id008 {lastTransitionTime: '2026-12-29T00:49:01Z', lastUpdateTime: '2026-12-29T00:49:05Z', message: ReplicaSet "web-7f4778577c" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id007 {lastTransitionTime: '2026-12-29T00:49:05Z', lastUpdateTime: '2026-12-29T00:49:05Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 7f4778577c
    currentStepHash: 854b84c96b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '5'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 844486fbc4
- at: 0.12
  generation: 5
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id009
    - *id004
    - *id006
    - *id007
    - *id008
    currentPodHash: 7f4778577c
    currentStepHash: 854b84c96b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '5'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 844486fbc4
    updatedReplicas: 1
- at: 0.17
  generation: 5
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id009
    currentPodHash: 7f4778577c
    currentStepHash: 854b84c96b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '5'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 844486fbc4
    updatedReplicas: 1
- at: 0.19
  generation: 5
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id009
    currentPodHash: 7f4778577c
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '5'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 844486fbc4
    updatedReplicas: 1
- at: 0.51
  generation: 5
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id006
    - *id008
    - &id010 {lastTransitionTime: '2026-12-29T00:49:05Z', lastUpdateTime: '2026-12-29T00:49:05Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    currentPodHash: 7f4778577c
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    message: old replicas are pending termination
    observedGeneration: '5'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7f4778577c
    updatedReplicas: 2
- at: 0.95
  generation: 5
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id010
    - {lastTransitionTime: '2026-12-29T00:49:06Z', lastUpdateTime: '2026-12-29T00:49:06Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:49:01Z', lastUpdateTime: '2026-12-29T00:49:06Z', message: ReplicaSet "web-7f4778577c" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    currentPodHash: 7f4778577c
    currentStepHash: 854b84c96b
    currentStepIndex: 1
    observedGeneration: '5'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7f4778577c
    updatedReplicas: 2
