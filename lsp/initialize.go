package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/internal/version"
)

func (s *server) initialize(params *protocol.InitializeParams) any {
	s.client, s.phase = newClient(&params.Capabilities), serving
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // older clients send nothing else
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.view.folders = s.folderPaths(folders)
	if len(params.InitializationOptions) > 0 {
		s.view.initial = slices.Clone(params.InitializationOptions)
		s.configure(nil)
	}
	return &protocol.InitializeResult{
		Capabilities: s.capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "sbx-ls", Version: protocol.NewOptional(version.String())},
	}
}

func (s *server) capabilities() protocol.ServerCapabilities {
	yes := protocol.Boolean(true)
	can := protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKindUTF16,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes,
		},
		CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: strings.Split(`. [ " ' / = : (`, " ")},
		HoverProvider:          yes,
		DefinitionProvider:     yes,
		ReferencesProvider:     yes,
		DocumentSymbolProvider: yes,
		DocumentLinkProvider:   &protocol.DocumentLinkOptions{},
		CodeLensProvider:       &protocol.CodeLensOptions{},
		CodeActionProvider:     &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, kindFixAll, kindSource}},
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commandNames()},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
		},
	}
	if s.client.unit == text.Bytes {
		can.PositionEncoding = protocol.PositionEncodingKindUTF8
	}
	if s.client.pulls {
		can.DiagnosticProvider = &protocol.DiagnosticOptions{Identifier: new("sbx-ls"), InterFileDependencies: true}
	}
	return can
}

func (s *server) initialized() {
	s.background(s.keepFresh)
	s.registerWatchers()
	s.fetchSettings()
}

func (s *server) folderPaths(folders []protocol.WorkspaceFolder) (paths []string) {
	for _, folder := range folders {
		if path, ok := s.pathOf(string(folder.URI)); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *server) didChangeFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	added, removed := s.folderPaths(params.Event.Added), s.folderPaths(params.Event.Removed)
	s.update(func(v *view) {
		kept := slices.DeleteFunc(slices.Clone(v.folders), func(folder string) bool {
			return slices.Contains(removed, folder) || slices.Contains(added, folder)
		})
		v.folders = append(kept, added...)
	})
	s.wake()
}
