// Command catalogue-sync compares a key catalogue with an agent's JSON Schema and feature list,
// and can merge new names, types and values into it. See docs/catalogues.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/sbx-ls/sbx-ls/schema"
)

const usage = `usage: catalogue-sync [-schema FILE] [-features FILE] [-write] [-ours] CATALOGUE

Each line of the report starts with a mark:
  +  upstream has it, and -write merges it
  !  upstream has it, and it needs an edit of your own
  -  only the catalogue has it (shown with -ours; never removed)
The exit status is 1 while a + or a ! remains, and 2 on failure.

`

type options struct {
	catalogue, schema, features string
	write, ours                 bool
}

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	var o options
	flags := flag.NewFlagSet("catalogue-sync", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&o.schema, "schema", "", "the agent's JSON Schema")
	flags.StringVar(&o.features, "features", "", "the output of 'codex features list'")
	flags.BoolVar(&o.write, "write", false, "merge into the catalogue")
	flags.BoolVar(&o.ours, "ours", false, "also list what only the catalogue has")
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	if flags.Parse(args) != nil {
		return 2
	}
	if flags.NArg() != 1 || o.schema == "" && o.features == "" {
		flags.Usage()
		return 2
	}
	o.catalogue = flags.Arg(0)
	remaining, err := synchronise(o, stdout)
	if err != nil {
		fmt.Fprintln(stderr, "catalogue-sync:", err)
		return 2
	}
	return min(remaining, 1)
}

// synchronise prints the differences, and returns how many are left to deal with.
func synchronise(o options, out io.Writer) (remaining int, err error) {
	original, err := os.ReadFile(o.catalogue)
	if err != nil {
		return 0, err
	}
	merged := string(original)
	// The schema is compared with the merged features, so that each new one is added once, with its stage.
	for _, source := range []struct {
		file    string
		compare func(root *schema.Node, upstream []byte) ([]difference, error)
	}{{o.features, compareFeatures}, {o.schema, compareSchema}} {
		if source.file == "" {
			continue
		}
		differences, err := compareWith(merged, source.file, source.compare)
		if err != nil {
			return 0, err
		}
		remaining += report(differences, o, out)
		merged = merge(merged, differences)
	}
	if !o.write || merged == string(original) {
		return remaining, nil
	}
	return remaining, save(o.catalogue, merged)
}

func compareWith(catalogue, file string, compare func(*schema.Node, []byte) ([]difference, error)) ([]difference, error) {
	root, parseErr := schema.Parse(catalogue)
	upstream, readErr := os.ReadFile(file)
	if err := errors.Join(parseErr, readErr); err != nil {
		return nil, err
	}
	differences, err := compare(root, upstream)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return differences, nil
}

func report(differences []difference, o options, out io.Writer) (remaining int) {
	for _, d := range differences {
		if d.mark != onlyOurs || o.ours {
			fmt.Fprintf(out, "%c %s: %s\n", d.mark, d.path, d.what)
		}
		if d.mark == manual || d.mark == mergeable && !o.write {
			remaining++
		}
	}
	return remaining
}

func save(file, text string) error {
	root, err := schema.Parse(text)
	if err == nil {
		err = schema.Check(root)
	}
	if err != nil {
		return fmt.Errorf("nothing was written, as the merged catalogue would not be valid: %w", err)
	}
	return os.WriteFile(file, []byte(text), 0o644)
}
