// Package lint judges one cluster's objects with embedded Rego, and with the
// user's own rules and conftest policies.
//
// It prepares their input (indexes, the list of changes, masked Secrets),
// compiles the rules that can fire, and reads their results back. It reads no files.
package lint
