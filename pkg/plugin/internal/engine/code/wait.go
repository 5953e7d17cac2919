package code

// Codes of wait.
const (
	// Searched means that objects were selected by their owner's marks, among the kinds and namespaces that it names.
	// To judge other kinds too, name the types as the first argument, and for other namespaces add `-A`.
	Searched Code = "Searched"

	// NotJudged means that an object has no rollout or status to judge, or has come to rest before all its pods
	// were replaced.
	// Nothing is needed unless you rely on that object, for which there is `kubectl wait --for`.
	NotJudged Code = "NotJudged"

	// NothingJudged means that every selected object was passed over, so there is no ground for a pass.
	// Select a workload that has pods, a Job, or an object with a status.
	NothingJudged Code = "NothingJudged"

	// ImageNeverArrived means that the time ran out before a template named the image of `--image`.
	// Look at the tool that was to sync it, and check the image's repository and tag.
	ImageNeverArrived Code = "ImageNeverArrived"

	// JobFailed means that a Job has ended in failure.
	// Fix the cause that its log shows, and run the Job again.
	JobFailed Code = "JobFailed"

	// StatusFailed means that an object's own status says that it has failed or stalled.
	// Read that status with `kubectl describe`.
	StatusFailed Code = "StatusFailed"

	// WhatChanged means that a workload has not come up, and says how its template differs from the last good one.
	// Fix that change, or take it back in the way that the hint gives.
	WhatChanged Code = "WhatChanged"
)
