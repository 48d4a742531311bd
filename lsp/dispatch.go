package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// codeRequestFailed is LSP's code for a valid request that could not be met.
const codeRequestFailed = jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed)

// handle never returns an error for a notification, because jsonrpc2 would hang up.
func (s *server) handle(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
	if !request.IsCall() {
		defer s.survive(nil)
		if failure := s.notified(request); failure != nil {
			s.log(protocol.MessageTypeError, request.Method()+": "+failure.Error())
		}
		return nil, nil
	}
	defer s.survive(&err)
	result, err = s.called(ctx, request)
	switch _, coded := errors.AsType[*jsonrpc2.Error](err); {
	case err == nil || coded:
		return result, err
	case errors.Is(err, context.Canceled):
		return nil, protocol.ErrRequestCancelled
	}
	return nil, jsonrpc2.NewError(codeRequestFailed, err.Error())
}

func (s *server) called(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	switch method := request.Method(); {
	case s.phase == starting && method == protocol.MethodInitialize:
		return inline(request, s.initialize)
	case s.phase == starting:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the first request must be initialize")
	case s.phase == shutDown || method == protocol.MethodInitialize:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "it is too late for %s", method)
	}
	switch request.Method() {
	case protocol.MethodShutdown:
		s.phase = shutDown
		s.cancels.all()
		return nil, nil
	case protocol.MethodTextDocumentDiagnostic:
		return inline(request, s.pullDiagnostics)
	case protocol.MethodTextDocumentCompletion:
		return inline(request, s.completion)
	case protocol.MethodTextDocumentHover:
		return inline(request, s.hover)
	case protocol.MethodTextDocumentDefinition:
		return inline(request, s.definition)
	case protocol.MethodTextDocumentReferences:
		return inline(request, s.references)
	case protocol.MethodTextDocumentCodeLens:
		return inline(request, s.codeLens)
	case protocol.MethodTextDocumentDocumentSymbol:
		return detached(ctx, s, request, s.symbols)
	case protocol.MethodTextDocumentDocumentLink:
		return detached(ctx, s, request, s.links)
	case protocol.MethodTextDocumentCodeAction:
		return detached(ctx, s, request, s.codeActions)
	case protocol.MethodWorkspaceExecuteCommand:
		return detached(ctx, s, request, s.executeCommand)
	}
	return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "unknown method %s", request.Method())
}

func (s *server) notified(request *jsonrpc2.Request) error {
	switch method := request.Method(); {
	case method == protocol.MethodExit && s.phase == shutDown:
		s.stop(nil)
	case method == protocol.MethodExit:
		s.stop(ErrNoShutdown)
	}
	if s.phase != serving {
		return nil
	}
	switch request.Method() {
	case protocol.MethodInitialized:
		s.initialized()
	case protocol.MethodTextDocumentDidOpen:
		return receive(request, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return receive(request, s.didChange)
	case protocol.MethodTextDocumentDidSave:
		return receive(request, s.didSave)
	case protocol.MethodTextDocumentDidClose:
		return receive(request, s.didClose)
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		s.current()
	case protocol.MethodWorkspaceDidChangeConfiguration:
		return receive(request, s.didChangeConfiguration)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return receive(request, s.didChangeFolders)
	case protocol.MethodCancelRequest, protocol.MethodWindowWorkDoneProgressCancel:
		return receive(request, s.cancel)
	}
	return nil
}

func decode[P any](raw []byte) (*P, error) {
	params := new(P)
	if err := protocol.Unmarshal(raw, params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "bad parameters: %v", err)
	}
	return params, nil
}

func receive[P any](request *jsonrpc2.Request, handler func(*P)) error {
	params, err := decode[P](request.Params())
	if err == nil {
		handler(params)
	}
	return err
}

// inline answers on the reader's goroutine. The handler must be quick, and may not call the client.
func inline[P any](request *jsonrpc2.Request, handler func(*P) any) (any, error) {
	params, err := decode[P](request.Params())
	if err != nil {
		return nil, err
	}
	return handler(params), nil
}

// detached takes the view that a request was sent in, and answers while later messages are read.
func detached[P any](reader context.Context, s *server, request *jsonrpc2.Request, handler func(context.Context, *view, *P) (any, error)) (any, error) {
	params, err := decode[P](request.Params())
	if err != nil {
		return nil, err
	}
	if !s.begin() {
		return nil, context.Canceled
	}
	defer s.tasks.Done()
	// The reader's context is pooled, so nothing may be derived from it.
	ctx, release := s.cancels.add(s.ctx, cancelKey{id: request.ID()})
	defer release()
	v := s.current()
	jsonrpc2.Async(reader)
	return handler(ctx, v, params)
}
