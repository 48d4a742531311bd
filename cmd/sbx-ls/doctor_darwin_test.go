package main

import (
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

func TestDoctorUnderRealSeatbelt(t *testing.T) {
	if result := testkit.NewTree(t, nil).Sbx("doctor"); result.Code != 0 {
		t.Errorf("%s%s", result.Stdout, result.Stderr)
	}
}
