from .ratio_tests.fit_comparison import FitComparison as FitComparison
from .ratio_tests.fit_comparison import compare_fits as compare_fits
from .ratio_tests.homomorphisms import homomorphism as homomorphism
from .ratio_tests.likelihood_ratio import LikelihoodRatioTest as LikelihoodRatioTest
from .ratio_tests.likelihood_ratio import lrt as lrt
