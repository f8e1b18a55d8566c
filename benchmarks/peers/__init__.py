"""Bagged trees and random forests beside scikit-learn, scikit-learn-intelex, YDF and WEKA."""
