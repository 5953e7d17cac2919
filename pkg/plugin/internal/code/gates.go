package code

// Codes of the choice of a tag, and of the gates that an image passes before it ships.
const (
	TagPassedOver       Code = "TagPassedOver"
	NotAnImage          Code = "NotAnImage"
	PlatformMissing     Code = "PlatformMissing"
	Unsigned            Code = "Unsigned"
	WronglySigned       Code = "WronglySigned"
	SignatureNotChecked Code = "SignatureNotChecked"
	TooYoung            Code = "TooYoung"
	AgeUnknown          Code = "AgeUnknown"
	FirstSeenUnreadable Code = "FirstSeenUnreadable"
)
