// Package watchdog kills processes if this one dies, even by SIGKILL. It exists on Unix only.
package watchdog
