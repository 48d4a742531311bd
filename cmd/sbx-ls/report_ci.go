package main

import (
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/lint"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/internal/version"
)

// level is a finding's severity in a CI format, which has its own word for the lowest. Whatever
// does not fail the check gets that word: the runner's disk and trust are not the author's.
func (d diagnostic) level(lowest string) string {
	if !d.decisive {
		return lowest
	}
	return d.Severity
}

// writeAnnotations prints GitHub Actions workflow commands.
func (r *report) writeAnnotations(out io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, d := range r.Diagnostics {
		_, err := fmt.Fprintf(out, "::%s file=%s,line=%d,col=%d,endLine=%d,endColumn=%d,title=sbx-ls %s::%s\n",
			d.level("notice"), text.Printable(property.Replace(d.File)), d.Line, d.Column, d.EndLine, d.EndColumn, d.Code, text.Printable(data.Replace(d.Message)))
		if err != nil {
			return err
		}
	}
	return nil
}

type object = map[string]any

// sarif returns the report as a SARIF 2.1.0 log.
func (r *report) sarif() object {
	var rules, results []object
	for _, rule := range lint.Rules {
		rules = append(rules, object{"id": rule.Code, "shortDescription": object{"text": rule.Summary}})
	}
	for _, d := range r.Diagnostics {
		result := object{
			"ruleId": d.Code, "level": d.level("note"), "message": object{"text": d.Message},
			"locations": []object{{"physicalLocation": d.physicalLocation()}}, "properties": object{"local": d.Local},
		}
		if d.Related != nil {
			result["relatedLocations"] = []object{{"physicalLocation": d.Related.physicalLocation(), "message": object{"text": d.Related.Message}}}
		}
		results = append(results, result)
	}
	driver := object{"name": "sbx-ls", "version": version.String(), "rules": rules}
	return object{
		"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"runs": []object{{"tool": object{"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}},
	}
}

func (p place) physicalLocation() object {
	address := url.URL{Path: p.File}
	if path.IsAbs(p.File) {
		address.Scheme = "file"
	}
	return object{
		"artifactLocation": object{"uri": address.String()},
		"region":           object{"startLine": p.Line, "startColumn": p.Column, "endLine": p.EndLine, "endColumn": p.EndColumn},
	}
}
