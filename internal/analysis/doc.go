// Package analysis holds each feature once, as a function of a machine's snapshot. The command
// line and the language server both call it, and add only flags, printing and positions.
//
// There are two ways in. Select finds the policy in force for a folder, as a Subject. Open takes
// one file, in force or not, and gives a File: a Subject that includes it, plus the features that
// need a place in its text. Both are immutable and safe for concurrent use; after an edit, open
// the file again with the new snapshot. Paths are in package files' form, and places are offsets.
//
// A file is named for its feature, and a feature of several files gives them its prefix: run for
// the steps of a run, denial for its report and offers, fix, guarded, and survey for the features
// that walk the workspace.
package analysis
