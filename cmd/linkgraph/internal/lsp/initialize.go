package lsp

import (
	"cmp"
	"encoding/json"
	"path/filepath"
)

type initializationOptions struct {
	BuildDir string `json:"buildDir,omitempty"`
	Config   string `json:"config,omitempty"`
}

// UnmarshalJSON accepts an empty list too, which is how Neovim sends an empty Lua table.
func (o *initializationOptions) UnmarshalJSON(data []byte) error {
	if string(data) == "[]" {
		return nil
	}
	type fields initializationOptions
	return json.Unmarshal(data, (*fields)(o))
}

func (s *server) initialize(params initializeParams) initializeResult {
	root := params.RootURI.path()
	if root == "" && len(params.WorkspaceFolders) > 0 {
		root = params.WorkspaceFolders[0].URI.path()
	}
	s.options.Dir = filepath.Clean(cmp.Or(root, params.RootPath, s.options.Dir))
	s.options.BuildDir = cmp.Or(params.InitializationOptions.BuildDir, s.options.BuildDir)
	s.options.Config = cmp.Or(params.InitializationOptions.Config, s.options.Config)
	s.workspace = newWorkspace(s.options.Dir)
	s.markup = chooseMarkup(params.Capabilities.TextDocument.Hover.ContentFormat)
	s.checksVersions = params.Capabilities.Workspace.WorkspaceEdit.DocumentChanges
	s.showsProgress = params.Capabilities.Window.WorkDoneProgress
	return initializeResult{
		ServerInfo: serverInfo{Name: "linkgraph", Version: s.options.Version},
		Capabilities: serverCapabilities{
			PositionEncoding:   "utf-16",
			TextDocumentSync:   syncOptions{OpenClose: true, Change: syncFull, Save: true},
			HoverProvider:      true,
			DefinitionProvider: true,
			CodeActionProvider: codeActionOptions{[]string{quickFix}},
		},
	}
}
