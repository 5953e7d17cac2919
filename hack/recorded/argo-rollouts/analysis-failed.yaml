# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisTemplate
  metadata: {name: failing, namespace: analysis-failed}
  spec:
    metrics:
    - name: score
      initialDelay: 3s
      interval: 2s
      count: 2
      provider:
        web: {url: 'http://metrics.example/1', jsonPath: '{$.score}'}
      successCondition: result >= 90
      failureCondition: result < 50
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: analysis-failed}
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
          image: reg.example/analysis-failed:1@sha256:e236d233dfc52aa8e49d841051b1227596cf2dea4b44a2db83f124e25b70abf0
          resources:
            requests: {cpu: 100m}
    strategy:
      canary:
        steps:
        - {setWeight: 50}
        - analysis:
            templates:
            - {templateName: failing}
before:
  generation: 1
  replicas: 2
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/analysis-failed:1@sha256:e236d233dfc52aa8e49d841051b1227596cf2dea4b44a2db83f124e25b70abf0
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id001
    - &id002 {lastTransitionTime: '2026-12-29T00:46:56Z', lastUpdateTime: '2026-12-29T00:46:56Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id003 {lastTransitionTime: '2026-12-29T00:46:57Z', lastUpdateTime: '2026-12-29T00:46:57Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:46:56Z', lastUpdateTime: '2026-12-29T00:46:57Z', message: ReplicaSet "web-58b8454569" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    - &id004 {lastTransitionTime: '2026-12-29T00:46:57Z', lastUpdateTime: '2026-12-29T00:46:57Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    currentPodHash: 58b8454569
    currentStepHash: 555fc879d8
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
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
      - image: reg.example/analysis-failed:2@sha256:e0dc81983e978a274aa5dd371b3193d4a1313cca1af48adbd6b6ef89d94d288f
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id001
    currentPodHash: 58b8454569
    currentStepHash: 555fc879d8
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 2
- at: 0.08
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
    - {lastTransitionTime: '2026-12-29T00:46:56Z', lastUpdateTime: '2026-12-29T00:47:00Z', message: Created new replica set "web-657b6cc9c7", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 58b8454569
    currentStepHash: 555fc879d8
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 2
- at: 0.12
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - &id005 {lastTransitionTime: '2026-12-29T00:47:00Z', lastUpdateTime: '2026-12-29T00:47:00Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id007 {lastTransitionTime: '2026-12-29T00:46:56Z', lastUpdateTime: '2026-12-29T00:47:00Z', message: ReplicaSet "web-657b6cc9c7" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id006 {lastTransitionTime: '2026-12-29T00:47:00Z', lastUpdateTime: '2026-12-29T00:47:00Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 657b6cc9c7
    currentStepHash: 555fc879d8
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
- at: 0.2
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
    currentPodHash: 657b6cc9c7
    currentStepHash: 555fc879d8
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 1
- at: 0.28
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id008
    currentPodHash: 657b6cc9c7
    currentStepHash: 555fc879d8
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 1
- at: 0.36
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id008
    currentPodHash: 657b6cc9c7
    currentStepHash: 555fc879d8
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 1
- at: 0.4
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {name: web-657b6cc9c7-2-1, status: ''}
    conditions: *id008
    currentPodHash: 657b6cc9c7
    currentStepHash: 555fc879d8
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 1
- at: 0.43
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {name: web-657b6cc9c7-2-1, status: Running}
    conditions: *id008
    currentPodHash: 657b6cc9c7
    currentStepHash: 555fc879d8
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 1
- at: 3.45
  generation: 2
  status: &id009
    HPAReplicas: 2
    abort: true
    abortedAt: '2026-12-29T00:47:04Z'
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {message: Metric "score" assessed Failed due to failed (1) > failureLimit (0), name: web-657b6cc9c7-2-1, status: Failed}
    conditions:
    - *id004
    - *id005
    - *id006
    - {lastTransitionTime: '2026-12-29T00:47:04Z', lastUpdateTime: '2026-12-29T00:47:04Z', message: 'Rollout aborted update to revision 2: Step-based analysis phase error/failed: Metric "score" assessed Failed due to failed (1) > failureLimit (0)', reason: RolloutAborted, status: 'False', type: Progressing}
    currentPodHash: 657b6cc9c7
    currentStepHash: 555fc879d8
    currentStepIndex: 0
    message: 'RolloutAborted: Rollout aborted update to revision 2: Step-based analysis phase error/failed: Metric "score" assessed Failed due to failed (1) > failureLimit (0)'
    observedGeneration: '2'
    phase: Degraded
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 1
- at: 3.51
  generation: 3
  by: plugin
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/analysis-failed:1@sha256:e236d233dfc52aa8e49d841051b1227596cf2dea4b44a2db83f124e25b70abf0
        name: app
        resources:
          requests: {cpu: 100m}
  status: *id009
- at: 3.59
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - &id011 {lastTransitionTime: '2026-12-29T00:47:04Z', lastUpdateTime: '2026-12-29T00:47:04Z', message: ReplicaSet "web-58b8454569" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id010 {lastTransitionTime: '2026-12-29T00:47:04Z', lastUpdateTime: '2026-12-29T00:47:04Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    currentPodHash: 58b8454569
    currentStepHash: 555fc879d8
    currentStepIndex: 2
    message: more replicas need to be updated
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 1
- at: 3.61
  generation: 3
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id012
    - *id004
    - *id005
    - *id010
    - *id011
    currentPodHash: 58b8454569
    currentStepHash: 555fc879d8
    currentStepIndex: 2
    message: old replicas are pending termination
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 2
- at: 3.65
  generation: 3
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id012
    currentPodHash: 58b8454569
    currentStepHash: 555fc879d8
    currentStepIndex: 2
    message: old replicas are pending termination
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 2
- at: 3.67
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id010
    - {lastTransitionTime: '2026-12-29T00:47:04Z', lastUpdateTime: '2026-12-29T00:47:04Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:47:04Z', lastUpdateTime: '2026-12-29T00:47:04Z', message: ReplicaSet "web-58b8454569" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    currentPodHash: 58b8454569
    currentStepHash: 555fc879d8
    currentStepIndex: 2
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 58b8454569
    updatedReplicas: 2
