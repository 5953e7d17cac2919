package code

// Codes of bump.
const (
	// NotPlainYAML means that links, chart templates or other files that are not plain YAML or JSON were passed
	// over.
	// Nothing is needed unless one holds an image, which you must then change yourself or move to a values file.
	NotPlainYAML Code = "NotPlainYAML"

	// FileRefused means that a file cannot be read, is too large, or cannot be edited in place.
	// Fix the cause that the message gives, or change that file yourself.
	FileRefused Code = "FileRefused"

	// UnclearPlace means that `bump` cannot safely change an image where a file names it, which is an error if
	// `--image` or `--from-cluster` has an image for that field.
	// Change that line yourself, or remove the cause that the message gives.
	UnclearPlace Code = "UnclearPlace"

	// SharedValue means that an image's value is a YAML alias, so its anchor changes for everything else that uses
	// it too.
	// Check the other uses with `--diff`, and replace the alias if they must not change.
	SharedValue Code = "SharedValue"

	// NotAVersion means that an image is left alone because the policy of `--track` cannot start from its tag, such
	// as `latest`.
	// If it should follow that policy, first give it a tag that fits with `--image`.
	NotAVersion Code = "NotAVersion"

	// NotPinned means that only a tag is written, with no digest, so it can later name an image that was not
	// checked.
	// Pass `--pin`, and give Helm values that have the image in parts a `digest` or `sha` key.
	NotPinned Code = "NotPinned"

	// AnswersDisagree means that `--from-cluster` found live workloads that run different images for one image in a
	// file.
	// Narrow the workloads down with `-n` or `-l`.
	AnswersDisagree Code = "AnswersDisagree"
)
