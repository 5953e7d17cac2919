package code

// Codes of bump.
const (
	NotPlainYAML    Code = "NotPlainYAML"
	FileRefused     Code = "FileRefused"
	UnclearPlace    Code = "UnclearPlace"
	SharedValue     Code = "SharedValue"
	NotAVersion     Code = "NotAVersion"
	NotPinned       Code = "NotPinned"
	AnswersDisagree Code = "AnswersDisagree"
)
