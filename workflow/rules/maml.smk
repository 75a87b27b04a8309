# These rules serve every experiment: the paper's grid, its preview, and the studies.
wildcard_constraints:
    experiment=r"[\w-]+",
    n=r"\d+",
    k=r"\d+",
    block=r"\d+-\d+",


rule sample_training_tasks:
    """Draw the source tasks of a block of runs."""
    output:
        "results/maml/{experiment}/training_tasks/n{n}/runs{block}.npz",
    log:
        "results/logs/sample_training_tasks/{experiment}/n{n}_runs{block}.log",
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("maml.sample_training", maml.training_tasks),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule sample_test_tasks:
    """Draw the novel tasks of a block of runs, for every noise level."""
    output:
        "results/maml/{experiment}/test_tasks/k{k}/runs{block}.npz",
    log:
        "results/logs/sample_test_tasks/{experiment}/k{k}_runs{block}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("maml.sample_test", maml.test_tasks),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule meta_train:
    """Train a block of runs. Neither k nor the noise enters here."""
    input:
        "results/maml/{experiment}/training_tasks/n{n}/runs{block}.npz",
    output:
        "results/maml/{experiment}/models/n{n}/runs{block}.npz",
    log:
        "results/logs/meta_train/{experiment}/n{n}_runs{block}.log",
    benchmark:
        "results/benchmarks/meta_train/{experiment}/n{n}_runs{block}.tsv"
    priority: 1  # trainings go first, so that short jobs fill the wait for the last one
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(800),
        runtime=maml.training_time_limit,
        gpu=maml.gpus,
    params:
        launch=LAUNCH,
        job=job("maml.train", maml.training),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule evaluate:
    """Score every run at one setting."""
    input:
        maml.model_files,
        maml.test_files,
    output:
        "results/maml/{experiment}/scores/n{n}_k{k}_sd{noise_sd}.json",
    log:
        "results/logs/evaluate/{experiment}/n{n}_k{k}_sd{noise_sd}.log",
    benchmark:
        "results/benchmarks/evaluate/{experiment}/n{n}_k{k}_sd{noise_sd}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(800),
        runtime=per_attempt(5),
    params:
        launch=LAUNCH,
        job=job("maml.evaluate", maml.evaluation),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule collect_scores:
    """List every run's risk at every setting."""
    input:
        maml.score_files,
    output:
        "results/maml/{experiment}/scores.csv",
    log:
        "results/logs/collect_scores/{experiment}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("maml.collect"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule figure4_table:
    """Average over the runs."""
    input:
        "results/maml/paper/scores.csv",
    output:
        table("figure4", "The paper"),
    log:
        "results/logs/figure4_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("maml.table", steps=settings.maml.inner.steps),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule figure4:
    """Draw the risk of MAML."""
    input:
        "results/tables/figure4.csv",
    output:
        figure("figure4", "The paper"),
    log:
        "results/logs/figure4.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="figure4", preview=False),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


use rule figure4_table as preview_table with:
    input:
        "results/maml/preview/scores.csv",
    output:
        "results/tables/preview/figure4.csv",
    log:
        "results/logs/preview_table.log",
    localrule: True
    params:
        launch=LAUNCH,
        job=job("maml.table", steps=settings.experiments["preview"].inner.steps),


use rule figure4 as preview_figure with:
    input:
        "results/tables/preview/figure4.csv",
    output:
        multiext("figures/preview/figure4", ".pdf", ".png"),
    log:
        "results/logs/preview_figure.log",
    localrule: True
    params:
        launch=LAUNCH,
        job=job("draw", plot="figure4", preview=True),


rule preview:
    """Figure 4 from a few runs, kept apart from the full results."""
    input:
        "figures/preview/figure4.pdf",
