package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Contents returns the objects with the given names, in their order.
func (r Repository) Contents(ctx context.Context, objects []string) ([]string, error) {
	if len(objects) == 0 {
		return nil, nil
	}
	batch, err := r.Run(ctx, strings.NewReader(strings.Join(objects, "\n")+"\n"), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	contents, rest := make([]string, len(objects)), string(batch)
	for i, object := range objects {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil || size >= len(body) {
			return nil, fmt.Errorf("git does not have the object %s", object)
		}
		contents[i], rest = body[:size], body[size+1:]
	}
	return contents, nil
}
