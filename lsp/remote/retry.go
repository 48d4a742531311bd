package remote

import (
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// readOnly reports whether a request may be sent again after its link was lost. What is not
// listed here never is, so a new command is safe until someone has thought about it.
func readOnly(call *jsonrpc2.Call) bool {
	switch call.Method() {
	case protocol.MethodInitialize, protocol.MethodShutdown,
		protocol.MethodTextDocumentDiagnostic, protocol.MethodTextDocumentCompletion, protocol.MethodTextDocumentHover,
		protocol.MethodTextDocumentDocumentSymbol, protocol.MethodTextDocumentDocumentLink,
		protocol.MethodTextDocumentDefinition, protocol.MethodTextDocumentReferences,
		protocol.MethodTextDocumentCodeLens, protocol.MethodTextDocumentCodeAction:
		return true
	case protocol.MethodWorkspaceExecuteCommand:
		var params protocol.ExecuteCommandParams
		return protocol.Unmarshal(call.Params(), &params) == nil && readOnlyCommand(params.Command)
	}
	return false
}

func readOnlyCommand(name string) bool {
	switch name {
	case "sbx-ls.explain", "sbx-ls.sbpl", "sbx-ls.can", "sbx-ls.posture", "sbx-ls.files", "sbx-ls.tasks",
		"sbx-ls.fileRead", "sbx-ls.fileLocate":
		return true
	}
	return false
}
