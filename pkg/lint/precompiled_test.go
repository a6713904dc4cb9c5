package lint

import (
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Precompiled Rego skips every stage but those of indexing, so an upgrade of OPA that adds one fails here.
func TestEveryCompilerStageIsAccountedFor(t *testing.T) {
	// These have run on what is stored: they rewrite the modules, or only check them.
	stored := []ast.StageID{
		ast.StageResolveRefs, ast.StageRemoveImports, ast.StageRewriteRuleHeadRefs, ast.StageRewriteLocalVars,
		ast.StageRewriteTemplateStrings, ast.StageRewritePrintCalls, ast.StageRewriteExprTerms, ast.StageRewriteRegoMetadataCalls,
		ast.StageRewriteComprehensionTerms, ast.StageRewriteRefsInHead, ast.StageRewriteWithValues, ast.StageRewriteEquals,
		ast.StageRewriteDynamicTerms, ast.StageRewriteTestRulesForTracing,

		ast.StageCheckUnusedImports, ast.StageCheckKeywordOverrides, ast.StageCheckDuplicateImports, ast.StageCheckVoidCalls,
		ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs, ast.StageCheckSafetyRuleHeads, ast.StageCheckSafetyRuleBodies,
		ast.StageCheckRecursion, ast.StageCheckTypes, ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins,
	}
	// These leave state in the compiler on which no rule's value depends.
	unneeded := []ast.StageID{
		ast.StageInitLocalVarGen, ast.StageParseMetadataBlocks, ast.StageSetAnnotationSet, ast.StageSetGraph, ast.StageBuildRequiredCapabilities,
	}
	known := slices.Concat(indexing, stored, unneeded)
	for _, stage := range ast.AllStages() {
		if !slices.Contains(known, stage) {
			t.Errorf("OPA has a new stage, %s. If evaluation needs what it leaves in the compiler, add it to indexing; otherwise list it here.", stage)
		}
	}
}
