# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisTemplate
  metadata: {name: slow, namespace: analysis-running}
  spec:
    metrics:
    - name: score
      initialDelay: 3s
      interval: 2s
      count: 300
      provider:
        web: {url: 'http://metrics.example/99', jsonPath: '{$.score}'}
      successCondition: result >= 90
      failureCondition: result < 50
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: analysis-running}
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
          image: reg.example/analysis-running:1@sha256:01cdbe636efd20992d6faeb5b1a4a289a6606b70c21a31338827fe5f1983929c
          resources:
            requests: {cpu: 100m}
    strategy:
      canary:
        steps:
        - {setWeight: 50}
        - analysis:
            templates:
            - {templateName: slow}
before:
  generation: 1
  replicas: 2
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/analysis-running:1@sha256:01cdbe636efd20992d6faeb5b1a4a289a6606b70c21a31338827fe5f1983929c
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id001
    - &id002 {lastTransitionTime: '2026-12-29T00:46:53Z', lastUpdateTime: '2026-12-29T00:46:53Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id003 {lastTransitionTime: '2026-12-29T00:46:53Z', lastUpdateTime: '2026-12-29T00:46:53Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:46:53Z', lastUpdateTime: '2026-12-29T00:46:53Z', message: ReplicaSet "web-7c85684f96" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    - &id004 {lastTransitionTime: '2026-12-29T00:46:53Z', lastUpdateTime: '2026-12-29T00:46:53Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    currentPodHash: 7c85684f96
    currentStepHash: 647cb5d45f
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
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
      - image: reg.example/analysis-running:2@sha256:f6d3567d04f8d5fe9b3b1a6b1922d28e11d5989f102f9bc42db793e2f4e47ff6
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id001
    currentPodHash: 7c85684f96
    currentStepHash: 647cb5d45f
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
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
    - {lastTransitionTime: '2026-12-29T00:46:53Z', lastUpdateTime: '2026-12-29T00:46:56Z', message: Created new replica set "web-8649dcfb97", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 7c85684f96
    currentStepHash: 647cb5d45f
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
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
    - &id005 {lastTransitionTime: '2026-12-29T00:46:56Z', lastUpdateTime: '2026-12-29T00:46:56Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id007 {lastTransitionTime: '2026-12-29T00:46:53Z', lastUpdateTime: '2026-12-29T00:46:56Z', message: ReplicaSet "web-8649dcfb97" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id006 {lastTransitionTime: '2026-12-29T00:46:56Z', lastUpdateTime: '2026-12-29T00:46:56Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 8649dcfb97
    currentStepHash: 647cb5d45f
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
- at: 0.27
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
    currentPodHash: 8649dcfb97
    currentStepHash: 647cb5d45f
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 1
- at: 0.41
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id008
    currentPodHash: 8649dcfb97
    currentStepHash: 647cb5d45f
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 1
- at: 0.49
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id008
    currentPodHash: 8649dcfb97
    currentStepHash: 647cb5d45f
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 1
- at: 0.64
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {name: web-8649dcfb97-2-1, status: ''}
    conditions: *id008
    currentPodHash: 8649dcfb97
    currentStepHash: 647cb5d45f
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 1
- at: 0.77
  generation: 2
  status: &id009
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary:
      currentStepAnalysisRunStatus: {name: web-8649dcfb97-2-1, status: Running}
    conditions: *id008
    currentPodHash: 8649dcfb97
    currentStepHash: 647cb5d45f
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 1
- at: 15.03
  generation: 3
  by: plugin
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/analysis-running:1@sha256:01cdbe636efd20992d6faeb5b1a4a289a6606b70c21a31338827fe5f1983929c
        name: app
        resources:
          requests: {cpu: 100m}
  status: *id009
- at: 15.1
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - &id011 {lastTransitionTime: '2026-12-29T00:46:53Z', lastUpdateTime: '2026-12-29T00:47:11Z', message: ReplicaSet "web-7c85684f96" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id010 {lastTransitionTime: '2026-12-29T00:47:11Z', lastUpdateTime: '2026-12-29T00:47:11Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    currentPodHash: 7c85684f96
    currentStepHash: 647cb5d45f
    currentStepIndex: 2
    message: more replicas need to be updated
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 1
- at: 15.26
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
    currentPodHash: 7c85684f96
    currentStepHash: 647cb5d45f
    currentStepIndex: 2
    message: old replicas are pending termination
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 2
- at: 15.41
  generation: 3
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id012
    currentPodHash: 7c85684f96
    currentStepHash: 647cb5d45f
    currentStepIndex: 2
    message: old replicas are pending termination
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 2
- at: 15.5
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id010
    - {lastTransitionTime: '2026-12-29T00:47:11Z', lastUpdateTime: '2026-12-29T00:47:11Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:46:53Z', lastUpdateTime: '2026-12-29T00:47:11Z', message: ReplicaSet "web-7c85684f96" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    currentPodHash: 7c85684f96
    currentStepHash: 647cb5d45f
    currentStepIndex: 2
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7c85684f96
    updatedReplicas: 2
