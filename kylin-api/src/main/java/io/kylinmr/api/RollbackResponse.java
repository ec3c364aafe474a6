package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;

/** A rollback's own entry in the history. {@code notes} say what it could not put back. */
public record RollbackResponse(@JsonUnwrapped OperationResponse entry, List<String> notes) {}
