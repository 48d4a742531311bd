package run

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os/exec"
	"syscall"
	"time"

	"github.com/sbx-ls/sbx-ls/internal/run/trace"
	"github.com/sbx-ls/sbx-ls/seatbelt"
)

// Backend names this machine's sandbox.
const Backend = "Seatbelt"

// logDelay is how long the unified log is given to deliver the last denials.
const logDelay = 500 * time.Millisecond

// Sweep has nothing to remove: Seatbelt needs no placeholders.
func Sweep(string) {}

func (l *launch) run(ctx context.Context) (int, error) {
	var options seatbelt.Options
	server := l.newProxy()
	if server != nil {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return 0, fmt.Errorf("cannot start the proxy: %w", err)
		}
		defer server.Serve(listener)()
		options.ProxyPort = listener.Addr().(*net.TCPAddr).Port
	}
	if l.Trace {
		options.LogTag = "sbx-ls-" + rand.Text()
		if finish, err := l.streamLog(options.LogTag); err == nil {
			defer finish()
		} else {
			l.traceOutput("the unified log cannot be read (" + err.Error() + ")")
		}
	}
	l.Progress("Preparing the Seatbelt profile")
	profile, err := seatbelt.Generate(l.Policy, options)
	if err != nil {
		return 0, err
	}
	signals, stop := l.catchSignals()
	defer stop()
	process, err := startSeatbelt(seatbelt.Executable, profile, l.Policy.Workspace, l.Argv, l.environment(server, options.ProxyPort), l.Streams)
	if err != nil {
		return 0, err
	}
	return supervise(ctx, process, signals)
}

// streamLog follows the denials that carry a tag, from now until finish.
func (l *launch) streamLog(tag string) (finish func(), err error) {
	stream := exec.Command("/usr/bin/log", "stream", "--style", "compact", "--predicate", `eventMessage CONTAINS "`+tag+`"`)
	stream.Env, stream.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	output, err := stream.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := stream.Start(); err != nil {
		return nil, err
	}
	lines := bufio.NewReader(output)
	// The first line repeats the predicate once the stream is live.
	giveUp := time.AfterFunc(4*logDelay, func() { _ = stream.Process.Kill() })
	_, err = lines.ReadString('\n')
	giveUp.Stop()
	if err != nil {
		return nil, fmt.Errorf("log stream did not start: %w", stream.Wait())
	}
	read := make(chan struct{})
	go func() {
		defer close(read)
		trace.ReadLog(lines, l.seen.attempt)
	}()
	return func() {
		time.Sleep(logDelay)
		_ = stream.Process.Kill()
		<-read
		_ = stream.Wait()
	}, nil
}
