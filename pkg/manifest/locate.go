package manifest

import "slices"

// LocateIn returns where a file has a field, in the last document that does. If
// none does, only the file is set.
func LocateIn(file string, data []byte, path Path) Location {
	documents, _ := Documents(file, data) // what does not parse has no field
	for _, document := range slices.Backward(documents) {
		if at, exact := Find(document, path); exact {
			text, _ := Text(data) // it has just been parsed
			_, starts := ParserLines(string(text))
			return starts[min(at.Line, len(starts))-1].Shift(file, at.Column)
		}
	}
	return Location{File: file}
}
