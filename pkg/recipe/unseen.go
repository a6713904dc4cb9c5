package recipe

// An UnseenError says that a recipe cannot be built here, though its controller may build it.
type UnseenError struct {
	Reason string
	Help   string // what would show its objects, if anything would
}

func (e *UnseenError) Error() string { return e.Reason }
