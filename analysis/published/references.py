"""The sources of the methods, in APA style."""

import re

SOURCES = (
    "Arvesen, J. N. (1969). Jackknifing U-statistics. Annals of Mathematical Statistics, 40, 2076–2100.",
    "Bartlett, M. S. (1950). Tests of significance in factor analysis. British Journal of Statistical "
    "Psychology, 3, 77–85.",
    "Box, G. E. P. (1954). Some theorems on quadratic forms applied in the study of analysis of variance "
    "problems, II. Effects of inequality of variance and of correlation between errors in the two-way "
    "classification. Annals of Mathematical Statistics, 25, 484–498.",
    "Brunner, E., Dette, H., & Munk, A. (1997). Box-type approximations in nonparametric factorial designs. "
    "Journal of the American Statistical Association, 92, 1494–1502.",
    "Byatt, G., & Rhodes, G. (2004). Identification of own-race and other-race faces: Implications for the "
    "representation of race in face space. Psychonomic Bulletin & Review, 11, 735–741.",
    "Carroll, J. D., & Chang, J.-J. (1970). Analysis of individual differences in multidimensional scaling "
    "via an N-way generalization of Eckart-Young decomposition. Psychometrika, 35, 283–319.",
    "Clarke, F. R. (1957). Constant-ratio rule for confusion matrices in speech communication. Journal of "
    "the Acoustical Society of America, 29, 715–720.",
    "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. Psychometrika, 16, "
    "297–334.",
    "DeCarlo, L. T. (2011). Signal detection theory with item effects. Journal of Mathematical Psychology, "
    "55, 229–239.",
    "DeLong, E. R., DeLong, D. M., & Clarke-Pearson, D. L. (1988). Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: A nonparametric approach. Biometrics, 44, 837–845.",
    "Dorfman, D. D., & Alf, E. (1969). Maximum-likelihood estimation of parameters of signal-detection "
    "theory and determination of confidence intervals: Rating-method data. Journal of Mathematical "
    "Psychology, 6, 487–496.",
    "Hacker, M. J., & Ratcliff, R. (1979). A revised table of d′ for M-alternative forced choice. Perception "
    "& Psychophysics, 26, 168–170.",
    "Hall, P. (1988). On symmetric bootstrap confidence intervals. Journal of the Royal Statistical Society "
    "B, 50, 35–45.",
    "Hautus, M. J. (1995). Corrections for extreme proportions and their biasing effects on estimated values "
    "of d′. Behavior Research Methods, Instruments, & Computers, 27, 46–51.",
    "Hesterberg, T. C. (2015). What teachers should know about the bootstrap: Resampling in the "
    "undergraduate statistics curriculum. The American Statistician, 69, 371–386.",
    "Hillis, S. L. (2007). A comparison of denominator degrees of freedom methods for multiple observer ROC "
    "analysis. Statistics in Medicine, 26, 596–619.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics, 6, 65–70.",
    "Kaiser, H. F. (1958). The varimax criterion for analytic rotation in factor analysis. Psychometrika, "
    "23, 187–200.",
    "Kruskal, J. B. (1964). Multidimensional scaling by optimizing goodness of fit to a nonmetric "
    "hypothesis. Psychometrika, 29, 1–27.",
    "Leys, C., Ley, C., Klein, O., Bernard, P., & Licata, L. (2013). Detecting outliers: Do not use standard "
    "deviation around the mean, use absolute deviation around the median. Journal of Experimental Social "
    "Psychology, 49, 764–766.",
    "Mantel, N. (1967). The detection of disease clustering and a generalized regression approach. Cancer "
    "Research, 27, 209–220.",
    "Nili, H., Wingfield, C., Walther, A., Su, L., Marslen-Wilson, W., & Kriegeskorte, N. (2014). A toolbox "
    "for representational similarity analysis. PLoS Computational Biology, 10, e1003553.",
    "Nosofsky, R. M. (1986). Attention, similarity, and the identification-categorization relationship. "
    "Journal of Experimental Psychology: General, 115, 39–57.",
    "Nosofsky, R. M. (1988). Exemplar-based accounts of relations between classification, recognition, and "
    "typicality. Journal of Experimental Psychology: Learning, Memory, and Cognition, 14, 700–708.",
    "O'Toole, A. J., Deffenbacher, K. A., Abdi, H., & Bartlett, J. C. (1991). Simulating the \"other-race "
    'effect" as a problem in perceptual learning. Connection Science, 3, 163–178.',
    "O'Toole, A. J., Deffenbacher, K. A., Valentin, D., & Abdi, H. (1994). Structural aspects of face "
    "recognition and the other-race effect. Memory & Cognition, 22, 208–224.",
    "Obuchowski, N. A., & Rockette, H. E. (1995). Hypothesis testing of diagnostic accuracy for multiple "
    "readers and multiple tests: An ANOVA approach with dependent observations. Communications in "
    "Statistics: Simulation and Computation, 24, 285–308.",
    "Parsons, S., Kruijt, A.-W., & Fox, E. (2019). Psychological science needs a standard practice of "
    "reporting the reliability of cognitive-behavioral measurements. Advances in Methods and Practices in "
    "Psychological Science, 2, 378–395.",
    "Peirce, J., Gray, J. R., Simpson, S., MacAskill, M., Höchenberger, R., Sogo, H., Kastman, E., & "
    "Lindeløv, J. K. (2019). PsychoPy2: Experiments in behavior made easy. Behavior Research Methods, 51, "
    "195–203.",
    "Ratcliff, R., Sheu, C.-F., & Gronlund, S. D. (1992). Testing global memory models using ROC curves. "
    "Psychological Review, 99, 518–535.",
    "Satterthwaite, F. E. (1946). An approximate distribution of estimates of variance components. "
    "Biometrics Bulletin, 2, 110–114.",
    "Schütt, H. H., Kipnis, A. D., Diedrichsen, J., & Kriegeskorte, N. (2023). Statistical inference on "
    "representational geometries. eLife, 12, e82566.",
    "Snodgrass, J. G., & Corwin, J. (1988). Pragmatics of measuring recognition memory: Applications to "
    "dementia and amnesia. Journal of Experimental Psychology: General, 117, 34–50.",
    "Takane, Y., Young, F. W., & de Leeuw, J. (1977). Nonmetric individual differences multidimensional "
    "scaling: An alternating least squares method with optimal scaling features. Psychometrika, 42, 7–67.",
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. Journal of "
    "the American Statistical Association, 22, 209–212.",
)


def cited_in(text: str) -> list[str]:
    """Each source whose first author and year the text gives.

    >>> [reference[:6] for reference in cited_in("as in DeLong et al. (1988), but not Hall")]
    ['DeLong']
    """

    def cited(reference: str) -> bool:
        author, year = reference.partition(",")[0], reference.partition("(")[2][:4]
        return bool(re.search(rf"\b{author}\b\D{{0,20}}{year}", text))

    return sorted(filter(cited, SOURCES), key=str.casefold)
