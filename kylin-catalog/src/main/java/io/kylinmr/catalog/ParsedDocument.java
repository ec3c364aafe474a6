package io.kylinmr.catalog;

import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;

/**
 * A parsed definition with its findings.
 *
 * @param given whether it comes from the files being applied, rather than from the store
 */
record ParsedDocument(Document document, Node root, Findings findings, boolean given) {
  /** Only valid JSON is ever stored. */
  static ParsedDocument stored(Document document) {
    String label =
        "%s '%s' of project '%s', applied earlier"
            .formatted(document.kind().label(), document.name(), document.project());
    Findings findings = new Findings(label, false);
    Node root =
        JsonText.parse(document.text(), findings)
            .orElseThrow(() -> new InvalidInputException(String.join("\n", findings.errors())));
    return new ParsedDocument(document, root, findings, false);
  }
}
