package lsp

// These are the parts of the Language Server Protocol, version 3.17, that the server uses.

// position counts lines from 0, and characters from 0 in UTF-16 units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   documentURI `json:"uri"`
	Range textRange   `json:"range"`
}

type initializeParams struct {
	RootURI          documentURI `json:"rootUri"`
	RootPath         string      `json:"rootPath"`
	WorkspaceFolders []struct {
		URI documentURI `json:"uri"`
	} `json:"workspaceFolders"`
	InitializationOptions initializationOptions `json:"initializationOptions"`
	Capabilities          struct {
		TextDocument struct {
			Hover struct {
				ContentFormat []string `json:"contentFormat"`
			} `json:"hover"`
		} `json:"textDocument"`
		Workspace struct {
			WorkspaceEdit struct {
				DocumentChanges bool `json:"documentChanges"`
			} `json:"workspaceEdit"`
		} `json:"workspace"`
		Window struct {
			WorkDoneProgress bool `json:"workDoneProgress"`
		} `json:"window"`
	} `json:"capabilities"`
}

type initializeResult struct {
	Capabilities serverCapabilities `json:"capabilities"`
	ServerInfo   serverInfo         `json:"serverInfo"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

type serverCapabilities struct {
	PositionEncoding   string            `json:"positionEncoding"`
	TextDocumentSync   syncOptions       `json:"textDocumentSync"`
	HoverProvider      bool              `json:"hoverProvider"`
	DefinitionProvider bool              `json:"definitionProvider"`
	CodeActionProvider codeActionOptions `json:"codeActionProvider"`
}

const syncFull = 1

type syncOptions struct {
	OpenClose bool `json:"openClose"`
	Change    int  `json:"change"`
	Save      bool `json:"save"`
}

type codeActionOptions struct {
	CodeActionKinds []string `json:"codeActionKinds"`
}

// document is a buffer as the editor has it. Each message fills only the fields it needs.
type document struct {
	URI     documentURI `json:"uri"`
	Version int         `json:"version"`
	Text    string      `json:"text"`
}

type documentParams struct {
	TextDocument document `json:"textDocument"`
}

type didChangeParams struct {
	TextDocument   document        `json:"textDocument"`
	ContentChanges []contentChange `json:"contentChanges"`
}

type contentChange struct {
	Range *textRange `json:"range,omitempty"` // nil for the whole text
	Text  string     `json:"text"`
}

type positionParams struct {
	TextDocument document `json:"textDocument"`
	Position     position `json:"position"`
}

// level is the severity of a diagnostic or the type of a message, which are numbered alike.
type level int

const (
	levelError level = iota + 1
	levelWarning
	levelInfo
)

type messageParams struct {
	Type    level  `json:"type"`
	Message string `json:"message"`
}

type progressParams struct {
	Token string    `json:"token"`
	Value *workDone `json:"value,omitempty"` // nil in the request that creates the token
}

type workDone struct {
	Kind    string `json:"kind"`
	Title   string `json:"title,omitempty"`
	Message string `json:"message,omitempty"`
}

type diagnostic struct {
	Range    textRange            `json:"range"`
	Severity level                `json:"severity"`
	Code     string               `json:"code"`
	Source   string               `json:"source"`
	Message  string               `json:"message"`
	Related  []relatedInformation `json:"relatedInformation,omitempty"`
}

type relatedInformation struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type publishDiagnosticsParams struct {
	URI         documentURI  `json:"uri"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type codeActionParams struct {
	TextDocument document  `json:"textDocument"`
	Range        textRange `json:"range"`
	Context      struct {
		Only []string `json:"only,omitempty"`
	} `json:"context"`
}

const quickFix = "quickfix"

type codeAction struct {
	Title       string        `json:"title"`
	Kind        string        `json:"kind"`
	Diagnostics []diagnostic  `json:"diagnostics"`
	IsPreferred bool          `json:"isPreferred"`
	Edit        workspaceEdit `json:"edit"`
}

// workspaceEdit has one of its two fields.
type workspaceEdit struct {
	DocumentChanges []documentEdit             `json:"documentChanges,omitempty"`
	Changes         map[documentURI][]textEdit `json:"changes,omitempty"`
}

// withoutVersions is the form that every editor takes.
func (e workspaceEdit) withoutVersions() workspaceEdit {
	plain := workspaceEdit{Changes: map[documentURI][]textEdit{}}
	for _, change := range e.DocumentChanges {
		plain.Changes[change.TextDocument.URI] = change.Edits
	}
	return plain
}

type documentEdit struct {
	TextDocument versionedDocument `json:"textDocument"`
	Edits        []textEdit        `json:"edits"`
}

type versionedDocument struct {
	URI     documentURI `json:"uri"`
	Version *int        `json:"version"` // nil for a file that is not open
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type hover struct {
	Contents markupContent `json:"contents"`
	Range    textRange     `json:"range"`
}

type markupContent struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}
