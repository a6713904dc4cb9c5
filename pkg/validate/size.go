package validate

import (
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

// checkSize is the rule apply-size. It follows GetModifiedConfiguration in k8s.io/kubectl.
func checkSize(entry *inventory.Entry, how manner) []check.Finding {
	const mostGrowth = 7 // "<" becomes \u003c in the copy, and may stand in an annotation as well
	if how.serverSide || how.replaced || mostGrowth*len(entry.JSON) < validation.TotalAnnotationSizeLimitB {
		return nil
	}
	tree, _ := decode.Tree(entry.JSON) // an object is valid JSON
	written, _ := valueAt(tree, keys("metadata", "annotations")).(map[string]any)
	maps.DeleteFunc(written, func(key string, _ any) bool { return key == corev1.LastAppliedConfigAnnotation })
	annotations := map[string]string{}
	for key, value := range written {
		annotations[key], _ = value.(string)
	}
	if validation.ValidateAnnotationsSize(annotations) != nil {
		return nil // too large in any manner, which is invalid-object's to say
	}
	whole, _ := json.Marshal(tree)
	annotations[corev1.LastAppliedConfigAnnotation] = string(whole) + "\n"
	if validation.ValidateAnnotationsSize(annotations) == nil {
		return nil
	}
	finding := applySize.Finding(entry)
	finding.Message = "Argo CD's sync will fail"
	if !how.application {
		finding.Level, finding.Message = check.Warning, "client-side apply, which is Argo CD's default, will fail"
	}
	finding.Message += fmt.Sprintf(": it copies these %d KiB into an annotation, and annotations may hold %d KiB in all",
		len(whole)>>10, validation.TotalAnnotationSizeLimitB>>10)
	return []check.Finding{finding}
}
