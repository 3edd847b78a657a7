import { describeError } from "../../api/client";
import { stringifyExact } from "../../api/json";
import { useQuery } from "../../state/useQuery";

interface Kept<Question, Edition, Answer> {
  question: Question;
  edition: Edition;
  answer?: Answer;
  error?: string;
}

/** Asks `question` again in each `edition`. If that fails, its last answer stays beside the error. */
export function useKeptQuery<Question, Edition, Answer>(
  question: Question | undefined,
  edition: Edition,
  load: (question: Question, signal: AbortSignal) => Promise<Answer>,
): Kept<Question, Edition, Answer> | undefined {
  return useQuery(
    question === undefined ? undefined : { question, edition },
    async (request, signal, previous: Kept<Question, Edition, Answer> | undefined) => {
      try {
        return { ...request, answer: await load(request.question, signal) };
      } catch (error) {
        const same = stringifyExact(previous?.question) === stringifyExact(request.question);
        return {
          ...request,
          answer: same ? previous?.answer : undefined,
          error: describeError(error),
        };
      }
    },
  )?.answer;
}
