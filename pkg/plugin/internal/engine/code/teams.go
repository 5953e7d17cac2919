package code

// Codes of freezes and pipelines.
const (
	// Frozen means that someone has frozen the namespace, so no new image is shipped there.
	// Wait for the end, or pass `--ignore-freeze` with a `--reason`.
	Frozen Code = "Frozen"

	// FreezeUnreadable means that a namespace has the ConfigMap of a freeze, whose content makes no sense.
	// Set the freeze again, or lift it.
	FreezeUnreadable Code = "FreezeUnreadable"

	// FreezeIgnored means that an image is shipped to a frozen namespace, as `--ignore-freeze` asks.
	// Nothing is needed, and the workload's history records it.
	FreezeIgnored Code = "FreezeIgnored"

	// FreezeShortened means that a new freeze ends before the one that it replaces.
	// Tell whoever set the earlier one.
	FreezeShortened Code = "FreezeShortened"

	// OlderSequence means that a later run of the same pipeline has shipped to the workload already.
	// Nothing is needed. To go back, use `undo`.
	OlderSequence Code = "OlderSequence"

	// Downgrade means that a container goes to a lower version.
	// If pipelines can overtake each other, give each its `--sequence`.
	Downgrade Code = "Downgrade"

	// OldImageNamed means that a variable or an argument names the image that a container is leaving.
	// Change that too, if it should follow.
	OldImageNamed Code = "OldImageNamed"

	// Excluded means that `--exclude` has left a workload out, or names one that is not selected.
	// In the second case, check its spelling.
	Excluded Code = "Excluded"
)
