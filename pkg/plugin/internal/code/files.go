package code

// Codes of bump.
const (
	NotPlainYAML    Code = "NotPlainYAML"
	FileRefused     Code = "FileRefused"
	UnclearPlace    Code = "UnclearPlace"
	NotAVersion     Code = "NotAVersion"
	NotPinned       Code = "NotPinned"
	AnswersDisagree Code = "AnswersDisagree"
)
