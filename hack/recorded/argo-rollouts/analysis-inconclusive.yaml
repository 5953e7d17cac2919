# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisTemplate
  metadata: {name: inconclusive, namespace: analysis-inconclusive}
  spec:
    metrics:
    - name: score
      initialDelay: 3s
      interval: 2s
      count: 2
      provider:
        web: {url: 'http://metrics.example/70', jsonPath: '{$.score}'}
      successCondition: result >= 90
      failureCondition: result < 50
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: analysis-inconclusive}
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
          image: reg.example/analysis-inconclusive:1@sha256:1a9d8a7be757729db55f79f09d05a8a3306de0143908a74c7c6fa1de4c986b3a
          resources:
            requests: {cpu: 100m}
    strategy:
      canary:
        steps:
        - {setWeight: 50}
        - analysis:
            templates:
            - {templateName: inconclusive}
before:
  generation: 1
  replicas: 2
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/analysis-inconclusive:1@sha256:1a9d8a7be757729db55f79f09d05a8a3306de0143908a74c7c6fa1de4c986b3a
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id001
    - &id002 {lastTransitionTime: '2026-12-29T00:47:00Z', lastUpdateTime: '2026-12-29T00:47:00Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id003 {lastTransitionTime: '2026-12-29T00:47:00Z', lastUpdateTime: '2026-12-29T00:47:00Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:46:59Z', lastUpdateTime: '2026-12-29T00:47:00Z', message: ReplicaSet "web-85f77bbd84" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    - &id004 {lastTransitionTime: '2026-12-29T00:47:00Z', lastUpdateTime: '2026-12-29T00:47:00Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    currentPodHash: 85f77bbd84
    currentStepHash: 67487f774b
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 2
states:
- at: 0.0
  generation: 2
  by: plugin
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/analysis-inconclusive:2@sha256:2251bfa5e5fa861fbc684fc784d00bcf6cfe906bfd5ab76058145d81c5798088
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id001
    currentPodHash: 85f77bbd84
    currentStepHash: 67487f774b
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 2
- at: 0.1
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id002
    - *id003
    - *id004
    - {lastTransitionTime: '2026-12-29T00:46:59Z', lastUpdateTime: '2026-12-29T00:47:03Z', message: Created new replica set "web-84cbf86cfb", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 85f77bbd84
    currentStepHash: 67487f774b
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 2
- at: 0.13
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - &id005 {lastTransitionTime: '2026-12-29T00:47:03Z', lastUpdateTime: '2026-12-29T00:47:03Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id007 {lastTransitionTime: '2026-12-29T00:46:59Z', lastUpdateTime: '2026-12-29T00:47:03Z', message: ReplicaSet "web-84cbf86cfb" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id006 {lastTransitionTime: '2026-12-29T00:47:03Z', lastUpdateTime: '2026-12-29T00:47:03Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 84cbf86cfb
    currentStepHash: 67487f774b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
- at: 0.25
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id008
    - *id004
    - *id005
    - *id006
    - *id007
    currentPodHash: 84cbf86cfb
    currentStepHash: 67487f774b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 1
- at: 0.32
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id008
    currentPodHash: 84cbf86cfb
    currentStepHash: 67487f774b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 1
- at: 0.38
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id008
    currentPodHash: 84cbf86cfb
    currentStepHash: 67487f774b
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 1
- at: 0.42
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {name: web-84cbf86cfb-2-1, status: ''}
    conditions: *id008
    currentPodHash: 84cbf86cfb
    currentStepHash: 67487f774b
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 1
- at: 0.46
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {name: web-84cbf86cfb-2-1, status: Running}
    conditions: *id008
    currentPodHash: 84cbf86cfb
    currentStepHash: 67487f774b
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 1
- at: 2.56
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {message: Metric "score" assessed Inconclusive due to inconclusive (1) > inconclusiveLimit (0), name: web-84cbf86cfb-2-1, status: Inconclusive}
    conditions: *id008
    controllerPause: true
    currentPodHash: 84cbf86cfb
    currentStepHash: 67487f774b
    currentStepIndex: 1
    message: InconclusiveAnalysisRun
    observedGeneration: '2'
    pauseConditions:
    - {reason: InconclusiveAnalysisRun, startTime: '2026-12-29T00:47:06Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 1
- at: 2.67
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {message: Metric "score" assessed Inconclusive due to inconclusive (1) > inconclusiveLimit (0), name: web-84cbf86cfb-2-1, status: Inconclusive}
    conditions:
    - *id004
    - *id005
    - *id006
    - {lastTransitionTime: '2026-12-29T00:47:06Z', lastUpdateTime: '2026-12-29T00:47:06Z', message: Rollout is paused, reason: RolloutPaused, status: Unknown, type: Progressing}
    - {lastTransitionTime: '2026-12-29T00:47:06Z', lastUpdateTime: '2026-12-29T00:47:06Z', message: Rollout is paused, reason: RolloutPaused, status: 'True', type: Paused}
    controllerPause: true
    currentPodHash: 84cbf86cfb
    currentStepHash: 67487f774b
    currentStepIndex: 1
    message: InconclusiveAnalysisRun
    observedGeneration: '2'
    pauseConditions:
    - {reason: InconclusiveAnalysisRun, startTime: '2026-12-29T00:47:06Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 85f77bbd84
    updatedReplicas: 1
