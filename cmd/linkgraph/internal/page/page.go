// Package page writes a link graph, or a grid of them, as one HTML file that works offline.
package page

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/drawing"
	"linkgraph/linkcheck"
)

var (
	//go:embed assets/page.html
	skeleton string
	//go:embed assets/page.css
	style string
	//go:embed assets/*.js
	scripts embed.FS
	//go:embed dagre/dagre.min.js
	dagre string
	//go:embed dagre/LICENSE
	dagreLicence string
)

// Page is the graph of one tree.
type Page struct {
	Tree    *cmakeparse.Tree
	Drawing *drawing.Drawing
	// Survey is nil if the tree could not be analysed. A caveat should then say why.
	Survey  *linkcheck.Survey
	Caveats []string
}

// Write prints the file.
func (p Page) Write(w io.Writer) error {
	b := newBuilder("graph", projectName(p.Tree), p.Tree, p.Caveats)
	b.Analysed = p.Survey != nil
	b.Graph = b.drawn(p.Drawing, cmp.Or(p.Survey, &linkcheck.Survey{}), p.Tree.Products)
	return b.write(w)
}

func projectName(tree *cmakeparse.Tree) string {
	return cmp.Or(tree.CacheValue("CMAKE_PROJECT_NAME"), filepath.Base(tree.SourceDir))
}

func (content *document) write(w io.Writer) error {
	// Marshal escapes <, so no name can end the element that holds the data.
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	script, err := program()
	if err != nil {
		return err
	}
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; " +
		"style-src " + digest(style) + "; script-src " + digest(script)
	// One pass, so that a name which looks like a slot is not filled in.
	_, err = strings.NewReplacer(
		"{{policy}}", policy, "{{title}}", html.EscapeString(content.Title),
		"{{style}}", style, "{{data}}", string(data), "{{script}}", script,
	).WriteString(w, skeleton)
	return err
}

// program joins the scripts. They only declare things, so their order does not matter.
func program() (string, error) {
	// Developer tools would try to fetch the source map.
	library, _, _ := strings.Cut(dagre, "//# sourceMappingURL=")
	parts := []string{`"use strict";`, "/*! @dagrejs/dagre 3.1.5, with @dagrejs/graphlib\n\n" + dagreLicence + "*/", library}
	names, err := fs.Glob(scripts, "assets/*.js")
	if err != nil {
		return "", err
	}
	for _, name := range names {
		text, err := scripts.ReadFile(name)
		if err != nil {
			return "", err
		}
		parts = append(parts, string(text))
	}
	return strings.Join(append(parts, "start();"), "\n"), nil
}

// digest allows one inline element. Browsers hash it with its line ends normalised.
func digest(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
