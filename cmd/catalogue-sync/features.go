package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/schema"
)

// compareFeatures reads lines of the form "name  stage of several words  default".
func compareFeatures(root *schema.Node, list []byte) ([]difference, error) {
	features := root.Key("features")
	if features == nil {
		return nil, errors.New("the catalogue has no features table")
	}
	var differences []difference
	listed := map[string]bool{}
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		name, standard := words[0], words[len(words)-1]
		if len(words) < 3 || standard != "true" && standard != "false" {
			return nil, fmt.Errorf("%q is not a name, a stage and a default", strings.TrimSpace(line))
		}
		listed[name] = true
		differences = append(differences, compareFeature(features, name, strings.Join(words[1:len(words)-1], "-"), standard)...)
	}
	for feature := range features.Keys() {
		if feature.Stage() != "" && !listed[feature.Name] {
			differences = append(differences, difference{mark: onlyOurs, path: "features." + feature.Name, what: "feature"})
		}
	}
	return differences, nil
}

func compareFeature(features *schema.Node, name, stage, standard string) []difference {
	var differences []difference
	path, feature := "features."+name, features.Key(name)
	if (stage == "removed" || stage == "deprecated") && feature.Retired() == "" {
		differences = append(differences, difference{mark: manual, path: path, what: stage + ": find out what it does now, and add retired="})
	}
	switch ours, _ := feature.Default(); {
	case feature == nil:
		table := features
		if table.Definition() != nil {
			table = table.Definition()
		}
		line := quote(name) + " bool default=" + standard + " +stage:" + stage
		return append(differences, difference{mark: mergeable, path: path, what: "new feature, " + stage, entry: table, lines: []string{line}})
	case ours != standard || feature.Stage() != stage:
		rewrite := func(words []string) []string {
			return setAttribute(setAttribute(words, "default=", standard), "+stage:", stage)
		}
		return append(differences, difference{mark: mergeable, path: path, what: "now " + stage + ", default " + standard, entry: feature, rewrite: rewrite})
	}
	return differences
}

func setAttribute(words []string, prefix, value string) []string {
	i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) })
	if i < 0 {
		return append(words, prefix+value)
	}
	words[i] = prefix + value
	return words
}
