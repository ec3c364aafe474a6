/** Hadoop's file systems, YARN and Kerberos, for the plug-ins that need them. */
@NullMarked
package io.kylinmr.hadoop;

import org.jspecify.annotations.NullMarked;
