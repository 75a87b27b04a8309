from metabounds.pipeline.figures.jobs import FigureBranch, figure_rules

drawing = FigureBranch(settings).drawing
