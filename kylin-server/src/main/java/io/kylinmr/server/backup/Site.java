package io.kylinmr.server.backup;

import io.kylinmr.cube.catalog.Catalog;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.engine.workspace.Workspace;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.source.hive.imports.TableCopies;
import io.kylinmr.storage.hbase.HBaseStorage;

/** The parts of an installation that a backup is taken from, or restored to. */
public record Site(
    MetadataStore metadata,
    CubeRepository cubes,
    Catalog catalog,
    Workspace workspace,
    HBaseStorage storage,
    TableCopies imported,
    Settings settings) {}
