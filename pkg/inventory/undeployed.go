package inventory

import "slices"

// Undeployed lists the keys of the objects that are known not to be deployed yet. Without a baseline there are none.
func (all *Inventory) Undeployed() (keys []string) {
	if !all.Input.Baseline {
		return nil
	}
	deployed, unknown := map[string]bool{}, map[string]bool{}
	for _, entry := range all.Previous {
		deployed[entry.Key] = true
	}
	for _, unit := range all.Input.NoBaseline {
		unknown[unit] = true
	}
	seen := map[string]bool{}
	for _, unit := range all.Input.Previous {
		for _, owner := range unit.Owners {
			seen[owner.key()] = true
		}
	}
	// An owner that the baseline had, and could not follow, may have deployed anything.
	wasUnseen := func(owner Owner) bool { return deployed[owner.key()] && !seen[owner.key()] }
	for _, unit := range all.Input.Units {
		if unit.Followed && slices.ContainsFunc(unit.Owners, wasUnseen) {
			unknown[unit.Name] = true
		}
	}
	for _, entry := range all.Objects {
		if !deployed[entry.Key] && !unknown[entry.Unit] {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

func (o Owner) key() string {
	return o.Object.Group + "/" + o.Object.Kind + "/" + o.LandsIn + "/" + o.Object.Name
}
