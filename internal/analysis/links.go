package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// Link is a path in a file, and the existing file or folder that the agent takes it to mean.
type Link struct {
	Span   text.Span
	Target string
}

// Links returns the file's links in source order.
func (f *File) Links() (links []Link) {
	// The subject's own snapshot would check each of these paths again on every keystroke.
	disk := files.NewSnapshot()
	for _, use := range f.Policy.Paths {
		if use.Origin.File != f.Layer.File || use.Glob {
			continue
		}
		if kind := disk.Kind(use.Meant); kind == files.Regular || kind == files.Folder {
			links = append(links, Link{f.spellingOf(use), use.Meant})
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return slices.CompactFunc(links, func(a, b Link) bool { return a.Span == b.Span })
}

// spellingOf leaves out the quotes around a path, and the rule that it stands in.
func (f *File) spellingOf(use policy.PathUse) text.Span {
	span := use.Origin.Span
	if use.InKey && use.Origin.Node != nil {
		span = use.Origin.Node.KeySpan
	}
	if at := strings.LastIndex(span.Of(f.Layer.File.Text), use.Spelled); at >= 0 && use.Spelled != "" {
		return text.Span{Start: span.Start + at, End: span.Start + at + len(use.Spelled)}
	}
	return span
}
