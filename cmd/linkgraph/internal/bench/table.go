package main

import (
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
)

// row is one line of the result, ready to print. goal is empty for a figure that is only reported.
type row struct {
	work, ours, peer, ratio, goal string
	met                           bool
}

func (c cost) String() string { return fmt.Sprintf("%.3f s", c.seconds) }

// faster has no goal if atLeast is 0.
func faster(work string, ours cost, peerName string, peer cost, atLeast float64) row {
	ratio := peer.seconds / ours.seconds
	r := row{work: work, ours: ours.String(), peer: peerName + " " + peer.String(), ratio: fmt.Sprintf("%.1fx faster", ratio), met: ratio >= atLeast}
	if atLeast > 0 {
		r.goal = fmt.Sprintf("at least %g", atLeast)
	}
	return r
}

// slower has no goal if atMost is 0.
func slower(work string, ours cost, peerName string, peer cost, atMost float64) row {
	ratio := ours.seconds / peer.seconds
	r := row{work: work, ours: ours.String(), peer: peerName + " " + peer.String(), ratio: fmt.Sprintf("%.2fx as long", ratio), met: true}
	if atMost > 0 {
		r.goal, r.met = fmt.Sprintf("at most %.3g", atMost), ratio <= atMost
	}
	return r
}

func memory(ours cost, peerName string, peer cost, atMost float64) row {
	const gigabyte = 1e9 / (1 << 20)
	ratio := ours.memory / peer.memory
	return row{
		work: "  its memory", ours: fmt.Sprintf("%.0f MiB", ours.memory), peer: fmt.Sprintf("%s %.0f MiB", peerName, peer.memory),
		ratio: fmt.Sprintf("%.2fx as much", ratio), goal: fmt.Sprintf("at most %.3g, and 1 GB", atMost),
		met: ratio <= atMost && ours.memory < gigabyte,
	}
}

func printTable(rows []row) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "Work\tlinkgraph\tPeer\tRatio\tGoal")
	var missed error
	for _, r := range rows {
		if !r.met {
			r.goal, missed = r.goal+" (MISSED)", errors.New("a goal was missed")
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", r.work, r.ours, r.peer, r.ratio, r.goal)
	}
	return errors.Join(table.Flush(), missed)
}
