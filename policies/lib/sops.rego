# METADATA
# description: Objects that SOPS encrypted in place, and which of their values it expects to be ciphertext.
package ensemble.lib.sops

# METADATA
# description: Whether a value is one that SOPS encrypted.
is_ciphertext(value) if {
	is_string(value)
	startswith(value, "ENC[AES256_GCM,")
}

# METADATA
# description: The paths of ciphertext in an object with a sops block, outside any Secret's values.
encrypted(item) := {path |
	item.sops.mac
	some [path, value] in _scalars(item)
	is_ciphertext(value)
}

# METADATA
# description: The paths at which decryption fails, because the sops block covers a value that is not ciphertext.
unencrypted(item) := {path | some path in (in_secrets | elsewhere); _covered(item.sops, path)} if {
	in_secrets := {value.path |
		some value in item.ensemble.secretValues
		not value.state in {"ciphertext", "empty"}
	}

	# With none of these keys, SOPS encrypts the kind too, so it did not write this block.
	elsewhere := {path |
		object.keys(item.sops) & {"encrypted_regex", "encrypted_suffix", "unencrypted_regex"} != set()
		some [path, value] in _scalars(item)
		value != ""
		not is_ciphertext(value)
	}
}

_scalars(item) := {[path, value] |
	masked := {value.path | some value in item.ensemble.secretValues}
	walk(object.remove(item, {"sops", "ensemble"}), [path, value])
	type_name(value) in {"string", "number", "boolean"}
	not array.slice(path, 0, count(path) - 1) in masked
}

# SOPS picks the values to encrypt by any key on their path: Tree.shouldBeEncrypted in getsops/sops.
_covered(block, path) := _matches(path, block.encrypted_regex) if {
	block.encrypted_regex
} else := _ends(path, block.encrypted_suffix) if {
	block.encrypted_suffix
} else if {
	not _matches(path, object.get(block, "unencrypted_regex", null))
	not _ends(path, object.get(block, "unencrypted_suffix", null))
}

default _matches(_, _) := false

_matches(path, pattern) if {
	regex.is_valid(pattern)
	some key in path
	is_string(key)
	regex.match(pattern, key)
}

default _ends(_, _) := false

_ends(path, suffix) if {
	is_string(suffix)
	some key in path
	is_string(key)
	endswith(key, suffix)
}
