# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: abort}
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
          image: reg.example/abort:1@sha256:2981c1f68157b5a200dacf9fda760e2ae34427e757115b6f68eed33cbc25939f
          resources:
            requests: {cpu: 100m}
    strategy:
      canary:
        steps:
        - {setWeight: 50}
        - pause: {duration: 10m}
before:
  generation: 1
  replicas: 2
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/abort:1@sha256:2981c1f68157b5a200dacf9fda760e2ae34427e757115b6f68eed33cbc25939f
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id001
    - &id002 {lastTransitionTime: '2026-12-29T00:47:08Z', lastUpdateTime: '2026-12-29T00:47:08Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id003 {lastTransitionTime: '2026-12-29T00:47:08Z', lastUpdateTime: '2026-12-29T00:47:08Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:47:08Z', lastUpdateTime: '2026-12-29T00:47:08Z', message: ReplicaSet "web-7fdc8f5b8" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    - &id004 {lastTransitionTime: '2026-12-29T00:47:08Z', lastUpdateTime: '2026-12-29T00:47:08Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    currentPodHash: 7fdc8f5b8
    currentStepHash: b475bbff8
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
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
      - image: reg.example/abort:2@sha256:f5f9e89d4ebc16ebfb6738a2dc935beee86c51ac964e327cd0254aabb8338a71
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id001
    currentPodHash: 7fdc8f5b8
    currentStepHash: b475bbff8
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 2
- at: 0.14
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
    - {lastTransitionTime: '2026-12-29T00:47:08Z', lastUpdateTime: '2026-12-29T00:47:12Z', message: Created new replica set "web-5c657f799f", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 7fdc8f5b8
    currentStepHash: b475bbff8
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 2
- at: 0.2
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - &id005 {lastTransitionTime: '2026-12-29T00:47:12Z', lastUpdateTime: '2026-12-29T00:47:12Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:47:08Z', lastUpdateTime: '2026-12-29T00:47:12Z', message: ReplicaSet "web-5c657f799f" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id006 {lastTransitionTime: '2026-12-29T00:47:12Z', lastUpdateTime: '2026-12-29T00:47:12Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
- at: 0.41
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id007
    - *id004
    - *id005
    - *id006
    - {lastTransitionTime: '2026-12-29T00:47:08Z', lastUpdateTime: '2026-12-29T00:47:13Z', message: ReplicaSet "web-5c657f799f" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 0.58
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id007
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 0.68
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id007
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 0.74
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id007
    controllerPause: true
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 1
    message: CanaryPauseStep
    observedGeneration: '2'
    pauseConditions:
    - {reason: CanaryPauseStep, startTime: '2026-12-29T00:47:13Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 0.82
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id008
    - *id004
    - *id005
    - *id006
    - {lastTransitionTime: '2026-12-29T00:47:13Z', lastUpdateTime: '2026-12-29T00:47:13Z', message: Rollout is paused, reason: RolloutPaused, status: Unknown, type: Progressing}
    - &id009 {lastTransitionTime: '2026-12-29T00:47:13Z', lastUpdateTime: '2026-12-29T00:47:13Z', message: Rollout is paused, reason: RolloutPaused, status: 'True', type: Paused}
    controllerPause: true
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 1
    message: CanaryPauseStep
    observedGeneration: '2'
    pauseConditions:
    - {reason: CanaryPauseStep, startTime: '2026-12-29T00:47:13Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 2.81
  generation: 2
  status:
    HPAReplicas: 2
    abort: true
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id008
    controllerPause: true
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 1
    message: CanaryPauseStep
    observedGeneration: '2'
    pauseConditions:
    - {reason: CanaryPauseStep, startTime: '2026-12-29T00:47:13Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 2.86
  generation: 2
  status:
    HPAReplicas: 2
    abort: true
    abortedAt: '2026-12-29T00:47:15Z'
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id010
    - *id004
    - *id005
    - *id006
    - *id009
    - {lastTransitionTime: '2026-12-29T00:47:15Z', lastUpdateTime: '2026-12-29T00:47:15Z', message: Rollout aborted update to revision 2, reason: RolloutAborted, status: 'False', type: Progressing}
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 0
    message: 'RolloutAborted: Rollout aborted update to revision 2'
    observedGeneration: '2'
    phase: Degraded
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 2.93
  generation: 2
  status: &id011
    HPAReplicas: 3
    abort: true
    abortedAt: '2026-12-29T00:47:15Z'
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id010
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 0
    message: 'RolloutAborted: Rollout aborted update to revision 2'
    observedGeneration: '2'
    phase: Degraded
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 2.98
  generation: 3
  by: plugin
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/abort:1@sha256:2981c1f68157b5a200dacf9fda760e2ae34427e757115b6f68eed33cbc25939f
        name: app
        resources:
          requests: {cpu: 100m}
  status: *id011
- at: 3.02
  generation: 3
  status:
    HPAReplicas: 3
    abort: true
    abortedAt: '2026-12-29T00:47:15Z'
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id010
    currentPodHash: 5c657f799f
    currentStepHash: b475bbff8
    currentStepIndex: 0
    message: 'RolloutAborted: Rollout aborted update to revision 2'
    observedGeneration: '2'
    phase: Degraded
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 1
- at: 3.08
  generation: 3
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id009
    - &id012 {lastTransitionTime: '2026-12-29T00:47:15Z', lastUpdateTime: '2026-12-29T00:47:15Z', message: ReplicaSet "web-7fdc8f5b8" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id013 {lastTransitionTime: '2026-12-29T00:47:15Z', lastUpdateTime: '2026-12-29T00:47:15Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    currentPodHash: 7fdc8f5b8
    currentStepHash: b475bbff8
    currentStepIndex: 2
    message: old replicas are pending termination
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 2
- at: 3.12
  generation: 3
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id012
    - *id013
    - &id016 {lastTransitionTime: '2026-12-29T00:47:15Z', lastUpdateTime: '2026-12-29T00:47:15Z', message: Rollout is paused, reason: RolloutPaused, status: 'False', type: Paused}
    currentPodHash: 7fdc8f5b8
    currentStepHash: b475bbff8
    currentStepIndex: 2
    message: old replicas are pending termination
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 2
- at: 3.15
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id009
    - *id013
    - &id014 {lastTransitionTime: '2026-12-29T00:47:15Z', lastUpdateTime: '2026-12-29T00:47:15Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - &id015 {lastTransitionTime: '2026-12-29T00:47:15Z', lastUpdateTime: '2026-12-29T00:47:15Z', message: ReplicaSet "web-7fdc8f5b8" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    currentPodHash: 7fdc8f5b8
    currentStepHash: b475bbff8
    currentStepIndex: 2
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 2
- at: 3.22
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id013
    - *id014
    - *id015
    - *id016
    currentPodHash: 7fdc8f5b8
    currentStepHash: b475bbff8
    currentStepIndex: 2
    observedGeneration: '3'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7fdc8f5b8
    updatedReplicas: 2
