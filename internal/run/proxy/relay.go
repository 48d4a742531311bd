package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
)

// splice copies both ways until both are done.
func splice(client net.Conn, fromClient io.Reader, upstream net.Conn, fromUpstream io.Reader) {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		if _, err := io.Copy(upstream, fromClient); err != nil {
			upstream.Close()
		}
		closeWrite(upstream)
	}()
	if _, err := io.Copy(client, fromUpstream); err != nil {
		client.Close()
	}
	closeWrite(client)
	<-sent
}

func tunnel(client net.Conn, fromClient *bufio.Reader, upstream net.Conn) {
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		splice(client, fromClient, upstream, upstream)
	}
}

// forward passes on exactly one request, for the host that was judged, and its response.
func forward(req *request, client net.Conn, fromClient *bufio.Reader, upstream net.Conn) {
	head := slices.Concat([]string{req.method + " " + req.resource + " " + req.version, "Host: " + req.authority}, req.headers)
	if req.upgrade {
		head = append(head, "Connection: Upgrade", "Upgrade: websocket")
	} else {
		head = append(head, "Connection: close")
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		if err := errors.Join(writeHead(upstream, head), copyBody(upstream, fromClient, req)); errors.Is(err, errMalformed) || errors.Is(err, io.EOF) {
			upstream.Close()
		}
	}()
	fromUpstream := bufio.NewReader(upstream)
	switched, err := forwardResponseHead(client, fromUpstream)
	switch {
	case err != nil:
		fmt.Fprint(client, "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
	case switched && req.upgrade:
		<-sent
		splice(client, fromClient, upstream, fromUpstream)
		return
	default:
		_, _ = io.Copy(client, fromUpstream)
	}
	upstream.Close()
	linger(client)
	<-sent
	_, _ = io.Copy(io.Discard, client)
}

func writeHead(to io.Writer, lines []string) error {
	_, err := io.WriteString(to, strings.Join(lines, "\r\n")+"\r\n\r\n")
	return err
}

// forwardResponseHead tells the client not to send a further request on this connection.
func forwardResponseHead(client io.Writer, from *bufio.Reader) (switched bool, err error) {
	for {
		head, err := readHead(from)
		if err != nil || len(head) == 0 {
			return false, errors.Join(err, errMalformed)
		}
		_, status, _ := strings.Cut(head[0], " ")
		if strings.HasPrefix(status, "1") {
			if switched, err = strings.HasPrefix(status, "101"), writeHead(client, head); switched || err != nil {
				return switched, err
			}
			continue
		}
		head = slices.DeleteFunc(head, func(line string) bool {
			name, _, _ := strings.Cut(strings.ToLower(line), ":")
			return name == "connection" || name == "keep-alive"
		})
		return false, writeHead(client, append(head, "Connection: close"))
	}
}

// copyBody stops where the request's body ends. Chunk extensions and trailers are dropped.
func copyBody(to io.Writer, from *bufio.Reader, req *request) error {
	if !req.chunked {
		_, err := io.CopyN(to, from, max(req.length, 0))
		return err
	}
	for {
		line, err := readLine(from, MaxHeaderBytes)
		if err != nil {
			return err
		}
		digits, _, _ := strings.Cut(line, ";")
		size, err := strconv.ParseUint(strings.TrimSpace(digits), 16, 62)
		if err != nil {
			return errMalformed
		}
		if size == 0 {
			_, err := readHead(from)
			return errors.Join(err, writeHead(to, []string{"0"}))
		}
		chunk := io.MultiReader(strings.NewReader(strconv.FormatUint(size, 16)+"\r\n"), io.LimitReader(from, int64(size)), strings.NewReader("\r\n"))
		if _, err := io.Copy(to, chunk); err != nil {
			return err
		}
		if rest, err := readLine(from, 0); err != nil || rest != "" {
			return errMalformed
		}
	}
}
