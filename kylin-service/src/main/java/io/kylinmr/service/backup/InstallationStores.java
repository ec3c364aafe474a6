package io.kylinmr.service.backup;

import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.spi.imports.TableCopies;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.workspace.Workspace;

/** The parts of an installation that a backup is taken from, or restored to. */
public record InstallationStores(
    MetadataStore metadata,
    CubeRepository cubes,
    Catalog catalog,
    Workspace workspace,
    SegmentStore storage,
    TableCopies imported,
    Settings settings) {}
