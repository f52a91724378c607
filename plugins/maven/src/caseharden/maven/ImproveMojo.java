package caseharden.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/** Finds the faults that the suite misses, and proposes tests that catch them. */
@Mojo(name = "improve", defaultPhase = LifecyclePhase.VERIFY, aggregator = true)
public final class ImproveMojo extends CommandMojo {}
