package linkcheck

import (
	"context"
	"errors"
	"fmt"
	"time"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/internal/matrix"
)

// MatrixOptions say which configurations to judge. The zero value stands for the [matrix] table of the settings,
// or without one for the tree's own configuration and each option flipped.
type MatrixOptions struct {
	// Vary holds NAME=V1,V2 for cache variables, or NAME for NAME=ON,OFF. Every combination of these, the
	// Presets and the Toolchains is judged.
	Vary, Presets, Toolchains []string
	// Depth is how many options are flipped at once, on top of each such combination. The default is 1 if none
	// is named, and otherwise 0.
	Depth int
	// Skip holds patterns for the options that are not flipped.
	Skip []string
	// Shard, from 1 to Shards, picks one share of the configurations. Both are 0 for all.
	Shard, Shards int
	// ConfigureTimeout limits each run of CMake. The default is ten minutes, and NoBudget lifts it.
	ConfigureTimeout time.Duration
	// Progress is told, never concurrently, of each configuration as it is done. It may be nil.
	Progress func(MatrixProgress)
}

// MatrixProgress says how far a matrix has come.
type MatrixProgress struct {
	// Configuration is nil if the one that is done belongs to another shard, or if none is yet.
	Configuration *Configuration
	// Tree is the Configuration's. It is nil if CMake did not make one.
	Tree *cmakeparse.Tree
	// Index is its place among the Configurations of the result.
	Index int
	// Total grows when a flip reveals more options.
	Done, Total int
}

// Matrix is the result for many configurations.
type Matrix struct {
	// Report has one finding for each cause, and no targets.
	Report
	Configurations []*Configuration `json:"configurations"`
	// Pruned counts the combinations of options that were left out because they cannot interact.
	Pruned int `json:"pruned"`
}

// Configuration is one row of a matrix.
type Configuration struct {
	Name string `json:"name"`
	// Settings holds the variables that were varied, with their values as given. It is never nil.
	Settings  map[string]string `json:"settings"`
	Preset    string            `json:"preset,omitempty"`
	Toolchain string            `json:"toolchain,omitempty"`
	// Status is empty in a list of configurations that were not to be judged.
	Status Status `json:"status,omitempty"`
	// Reason says why it was not configured or not judged.
	Reason string `json:"reason,omitempty"`
	Report
	Objects ObjectCounts `json:"objects"`
}

// Status says how far a configuration could be judged.
type Status string

// The statuses.
const (
	Judged           Status = "judged"
	DoesNotConfigure Status = "does-not-configure"
	// DoesNotCompile is for a configuration with a compile error. Its other targets are judged.
	DoesNotCompile Status = "does-not-compile"
	// NotJudged is for one that could not be tried, as when CMake ran out of time.
	NotJudged Status = "not-judged"
)

// ObjectCounts says where a configuration's objects came from.
type ObjectCounts struct {
	Reused   int `json:"reused"`
	Borrowed int `json:"borrowed"`
	Compiled int `json:"compiled"`
	Unknown  int `json:"unknown"`
}

// Matrix judges configurations of the project that were not built, each as a fresh configure would give it.
func (c *Checker) Matrix(ctx context.Context, options MatrixOptions) (*Matrix, error) {
	m, err := newMatrixRun(ctx, c, options)
	if err != nil {
		return nil, err
	}
	defer m.close()
	if err := m.explore(ctx); err != nil {
		return nil, err
	}
	if err := m.requireTargets(); err != nil {
		return nil, err
	}
	causes, err := m.causes(ctx)
	if err != nil {
		return nil, err
	}
	for _, cause := range causes {
		m.locateConditions(ctx, cause)
	}
	return m.result(causes), ctx.Err()
}

// ListMatrix is Matrix without verdicts. It configures each flip to see what that reveals, and for a Depth above 1
// compiles it too, to see what it can interact with.
func (c *Checker) ListMatrix(ctx context.Context, options MatrixOptions) (*Matrix, error) {
	m, err := newMatrixRun(ctx, c, options)
	if err != nil {
		return nil, err
	}
	defer m.close()
	m.listing = true
	if err := m.explore(ctx); err != nil {
		return nil, err
	}
	for _, r := range m.rows {
		if r.hasVerdicts() {
			r.Configuration = newConfiguration(r.settings)
		}
	}
	return m.result(nil), nil
}

// Configure returns a Checker for the one configuration that the options name. The caller must close it before c.
func (c *Checker) Configure(ctx context.Context, options MatrixOptions) (*Checker, error) {
	rows, _, err := options.choice().Rows()
	if err != nil {
		return nil, err
	}
	if len(rows[0]) == 0 {
		return nil, errors.New("no configuration is named")
	}
	if len(rows) > 1 || options.Depth > 0 {
		return nil, errors.New("that names several configurations, and only one can be shown; give each variable one value, as in --vary NAME=ON")
	}
	m, err := newMatrixRun(ctx, c, options)
	if err != nil {
		return nil, err
	}
	defer m.close()
	tree, err := m.configure(ctx, rows[0])
	if err != nil {
		return nil, fmt.Errorf("with %s: %w", rows[0], err)
	}
	return m.open(rows[0], tree), nil
}

func newConfiguration(row matrix.Row) Configuration {
	variant := row.Variant()
	return Configuration{Name: row.String(), Settings: variant.Settings, Preset: variant.Preset, Toolchain: variant.Toolchain, Report: *newReport(nil)}
}
