package analysis

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// References returns where the name at offset is defined and where it is used, in all layers.
// Each origin is in a file.
func (f *File) References(offset int) (definitions, uses []policy.Origin) {
	referencer, ok := f.Assistant.(format.Referencer)
	if !ok || f.Layer.Doc == nil {
		return nil, nil
	}
	node, _ := f.Layer.Doc.NodeAt(offset)
	if node == nil {
		return nil, nil
	}
	definitions, uses = referencer.References(f.Layer, node)
	inNoFile := func(origin policy.Origin) bool { return origin.File == nil }
	return slices.DeleteFunc(definitions, inNoFile), slices.DeleteFunc(uses, inNoFile)
}
