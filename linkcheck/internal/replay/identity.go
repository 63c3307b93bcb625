package replay

import (
	"context"
	"slices"
	"strconv"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/objfile"
)

// identity stands for what view.Open gives at a path, which it equals in another run only if no link could tell
// the two apart. It is empty if that cannot be said.
func (k *kept) identity(path string) string {
	return k.identities.Get(path, func() string {
		made := k.outputs[path]
		_, configured := k.objects.Configured(path)
		switch unit := k.units[path].Unit; {
		case made != nil && made.link == nil:
			return k.archiveIdentity(made)
		case made != nil && made.link.UpToDate:
			return k.stamp(made.path)
		case made != nil && made.link.output != cache.Key{}:
			return string(made.link.output[:])
		case made != nil, configured:
			return ""
		case k.resources[path]:
			return "resources"
		case unit != nil:
			return k.objectIdentity(unit)
		}
		file, err := k.store.Open(path)
		if archive, ok := file.(*objfile.Archive); err != nil || ok && archive.Thin {
			return ""
		}
		return k.stamp(path)
	})
}

func (k *kept) archiveIdentity(made *output) string {
	parts := []string{made.path}
	if made.upToDate() {
		if _, err := k.objects.OpenOutput(made.product); err != nil {
			return ""
		}
		parts = append(parts, k.stamp(made.path), strconv.FormatBool(k.objects.Steps.MayTouch(made.product.Target)))
	}
	members := make([]string, len(made.product.Members))
	err := objfile.InParallel(context.Background(), len(members), func(i int) error {
		if path := k.store.Canonical(made.product.Members[i]); k.outputs[path] == nil && k.identity(path) != "" {
			members[i] = path + k.identity(path)
		}
		return nil
	})
	parts = append(parts, members...)
	if err != nil || slices.Contains(parts, "") {
		return ""
	}
	sum := cache.NewKey(parts...)
	return string(sum[:])
}

// objectIdentity goes by content, so that an edit which changes no symbol or reference replays no link.
func (k *kept) objectIdentity(unit *build.Unit) string {
	var stamp string
	if k.objects.FromTree(unit) {
		stamp = k.stamp(unit.Object)
	}
	digest, known := k.before.Digests[stamp]
	if !known {
		object := k.objects.Peek(unit)
		if object == nil {
			return ""
		}
		digest = object.Digest()
	}
	if stamp != "" {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.now.Digests[stamp] = digest
	}
	return string(digest[:])
}

// stamp is empty for a file that is absent, or so new that it could change again unseen.
func (k *kept) stamp(path string) string {
	info, err := k.store.Stat(path)
	if err != nil || cache.ChangedSince(info, k.started.Add(-cache.Tick)) {
		return ""
	}
	stamp := cache.Stamp(info)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stamps[path] = stamp
	return path + "\x00" + stamp
}
