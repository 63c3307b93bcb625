package lsp

import (
	"context"
	"encoding/json"

	"github.com/sourcegraph/jsonrpc2"
)

// Sending fails only once the editor has gone, which ends Serve, so its errors are dropped here.

// accept decodes the parameters of a message and passes them on.
func accept[Params any](s *server, request *jsonrpc2.Request, handle func(Params)) {
	var params Params
	if request.Params != nil {
		if err := json.Unmarshal(*request.Params, &params); err != nil {
			s.log(levelError, "cannot read "+request.Method+": "+err.Error())
			s.refuse(request, jsonrpc2.CodeInvalidParams, err.Error())
			return
		}
	}
	handle(params)
}

// answer is accept for a message that wants a reply.
func answer[Params, Result any](s *server, request *jsonrpc2.Request, handle func(Params) Result) {
	if !request.Notif {
		accept(s, request, func(params Params) { _ = s.conn.Reply(context.Background(), request.ID, handle(params)) })
	}
}

// refuse does nothing for a notification, which can have no reply.
func (s *server) refuse(request *jsonrpc2.Request, code int64, message string) {
	if !request.Notif {
		_ = s.conn.ReplyWithError(context.Background(), request.ID, &jsonrpc2.Error{Code: code, Message: message})
	}
}

func notify[Params messageParams | progressParams | publishDiagnosticsParams](s *server, method string, params Params) {
	_ = s.conn.Notify(context.Background(), method, params)
}

func (s *server) log(severity level, message string) {
	notify(s, "window/logMessage", messageParams{severity, message})
}
