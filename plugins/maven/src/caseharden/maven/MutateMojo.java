package caseharden.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/** Scores the suite, and fails the build if it misses a bar. */
@Mojo(name = "mutate", defaultPhase = LifecyclePhase.VERIFY, aggregator = true)
public final class MutateMojo extends CommandMojo {}
